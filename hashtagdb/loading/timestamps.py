"""Resolves the time zone, the pattern and the day-month order of a source's timestamps."""

import re

import duckdb

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading.options import LoadOptions

UTC = "UTC"
PERIOD = "period"
_NAMED_FORMATS = (PERIOD, "excel")
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d\d?)(?::?([0-5]\d))?", re.IGNORECASE)


def validate_time_options(session: Session, options: LoadOptions) -> None:
    """Raise `HashtagDBError` if `options.timezone` or `options.time_format` is invalid."""
    if options.timezone is not None:
        _set_zone(session, options.timezone)
    if options.time_format not in (None, *_NAMED_FORMATS):
        try:
            session.execute("select try_strptime('', $pattern)", pattern=options.time_format)
            is_pattern = "%" in str(options.time_format)
        except duckdb.Error:
            is_pattern = False
        if not is_pattern:
            raise HashtagDBError(
                f"--time-format {options.time_format!r} is not period, excel or a strptime pattern"
                " such as '%d/%m/%Y %H:%M'. Unix times and ISO 8601 need no option."
            )


def configure_time_parsing(
    session: Session, zone: str, pattern: str | None, is_fixed: bool, label: str
) -> str:
    """Define the view `timed_rows`, and return the zone of its times that have no offset.

    `is_fixed` means that the export format defines the times, so `zone` and `pattern` do not apply.
    """
    _set_zone(session, UTC)
    session.execute("set variable time_format = $pattern::varchar", pattern=pattern)
    session.define_view("load/timed_rows")
    # `pattern` applies to the entire load, so ignore it for a source that it does not match.
    if pattern not in (None, PERIOD) and (is_fixed or not session.fetch_row("load/patterned_time")):
        session.execute("set variable time_format = null::varchar")
        pattern = None
    if is_fixed:
        return UTC
    if pattern is None:
        session.execute("set variable day_first = $value", value=_is_day_first(session, label))
    # Dates without a time stay in UTC: an offset could merge them or change their month.
    if zone == UTC or not session.fetch_row("load/time_of_day"):
        return UTC
    _set_zone(session, zone)
    return zone


def _set_zone(session: Session, zone: str) -> None:
    name = zone.strip()
    if offset := _OFFSET.fullmatch(name):
        # Of the offset formats that DuckDB accepts, only this one preserves the minutes.
        name = f"GMT{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    elif name.upper() in (UTC, "GMT", "Z"):
        name = UTC
    try:
        session.execute("set timezone = $zone", zone=name)
        is_known = name == UTC or len(name) > 4
    except duckdb.Error:
        is_known = False
    if not is_known:
        raise HashtagDBError(
            f"Unknown time zone {zone!r}. Give a name such as Asia/Seoul, or an offset such as"
            " +09:00. Abbreviations such as CST mean different zones in different countries."
        )


def _is_day_first(session: Session, label: str) -> bool:
    """Return whether dates have the day first. Raise `HashtagDBError` if that is ambiguous."""
    examples = session.fetch_row("load/date_order")
    day_first, month_first = examples["day_first"], examples["month_first"]
    if day_first and month_first:
        ambiguity = (
            f"has dates with the day first ({day_first}) and the month first ({month_first})"
        )
    elif examples["order_matters"] and not (day_first or month_first):
        ambiguity = f"has dates such as {examples['order_matters']}, with either day or month first"
    elif examples["year_unclear"]:
        ambiguity = f"has dates such as {examples['year_unclear']}, with either day or year first"
    else:
        return bool(day_first)
    raise HashtagDBError(
        f"{label} {ambiguity}. Say how to read them with --time-format, such as '%d/%m/%Y %H:%M'."
    )
