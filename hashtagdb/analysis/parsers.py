"""Parsers of option values, which arrive as Python objects, JSON values or text.

A parser takes a `value` and the option's `name`, and raises `HashtagDBError` for an invalid value.
It must accept its own result, because copying an options object parses every value again. The
annotation of `value` is the option's public type. It includes None, which selects the default
before the parser is called.
"""

import numbers
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from hashtagdb.analysis.clock import PeriodNumber
from hashtagdb.errors import HashtagDBError
lazy from hashtagdb.readers.lookup_tables import read_users

Instant = str | date | datetime | int
Duration = str | timedelta | int
Names = str | Iterable[str]
FilePath = str | os.PathLike[str]


class _ResolvedUsers(tuple[str, ...]):
    """Ids and handles in which no name stands for a file, even if it ends in .txt."""


def convert_to_float(value: object) -> float | None:
    """Return a number or numeric text as a float, and None for any other `value`."""
    if isinstance(value, str | numbers.Number) and not isinstance(value, bool):
        with suppress(ValueError, TypeError, OverflowError):
            return float(value)  # type: ignore[arg-type]
    return None


def split_values(value: object) -> list[Any]:
    """Return the items of comma-separated text or of an iterable, or else `[value]`."""
    items = value.split(",") if isinstance(value, str) else value
    return list(items) if isinstance(items, Iterable) else [items]


def parse_integer(value: int | None, name: str = "value", minimum: int = 1) -> int:
    if (number := convert_to_float(value)) is None or number % 1 != 0:
        raise HashtagDBError(f"{name} must be a whole number, not {value!r}.")
    if not minimum <= number < 1e15:
        raise HashtagDBError(f"{name} must be at least {minimum} and below 10^15, not {value}.")
    return int(number)


def parse_seed(value: int | None, name: str = "seed") -> int:
    return parse_integer(value, name, minimum=0)


def parse_choice(value: object, name: str, choices: tuple[str, ...]) -> str:
    if (choice := str(value).strip().lower()) not in choices:
        raise HashtagDBError(
            f"Unknown {name} {value!r}. Choose {', '.join(choices[:-1])} or {choices[-1]}."
        )
    return choice


def parse_boolean(value: bool | None, name: str = "value") -> bool:
    if (text := str(value).lower()) not in ("true", "false", "1", "0"):
        raise HashtagDBError(f"{name} must be true or false, not {value!r}.")
    return text in ("true", "1")


def parse_text(value: str | int | None, _name: str = "value") -> str:
    return str(value)


def accept_table(value: object, _name: str = "table") -> object:
    """Return a path, data frame or list of them unchanged. The analysis reads it."""
    return value


def parse_duration(value: Duration | None, _name: str = "value") -> str:
    """Return `value` as text. SQL validates it, so that the stored macros accept the same."""
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)} microseconds"
    return str(value)


def parse_timestamp(value: Instant | None, name: str = "value") -> datetime:
    if isinstance(value, PeriodNumber):
        return value
    text = str(value).strip()
    try:
        if re.fullmatch(r"-?\d{1,7}", text):  # eight digits are a date
            return PeriodNumber.from_number(int(text))
        timestamp = datetime.fromisoformat(text.removesuffix(" UTC"))
        return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        raise build_timestamp_error(value, name) from None


def build_timestamp_error(value: object, name: str) -> HashtagDBError:
    return HashtagDBError(
        f"Cannot read {name} {value!r}. Write it as 2024-03-01 or 2024-03-01T09:30+09:00."
    )


def parse_condition(value: str | None, name: str = "where") -> str | None:
    if not isinstance(value, str):
        raise HashtagDBError(f"{name} must be a SQL condition on posts, such as \"lang = 'en'\".")
    return value.strip() or None


def parse_address(value: str | None, name: str = "scheduler") -> str:
    if not isinstance(value, str) or not value.strip():
        raise HashtagDBError(f"{name} must be an address such as tcp://host:8786, not {value!r}.")
    return value.strip()


def parse_tag(value: str | int, name: str = "tag") -> str:
    if not isinstance(value, str | int):
        raise HashtagDBError(f"{name} must be one tag, such as '#metoo', not {value!r}.")
    return str(value)


def parse_names(value: str | Iterable[str | int] | None, name: str = "value") -> tuple[str, ...]:
    """Return the distinct names in sorted order, so that equal sets have one fingerprint."""
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(item, str | numbers.Integral | None) for item in items):
        raise HashtagDBError(
            f"{name} must be a list of names or ids, such as one column of a table."
        )
    return tuple(sorted({str(item).strip() for item in items if item is not None}))


def parse_users(
    value: FilePath | Iterable[str | int] | None, name: str = "value"
) -> tuple[str, ...]:
    """Return ids and handles. A name that ends in .txt, .csv or .tsv is a file of them."""
    if isinstance(value, _ResolvedUsers):
        return value
    names = parse_names(os.fspath(value) if isinstance(value, os.PathLike) else value, name)
    paths = [each for each in names if each.lower().endswith((".txt", ".csv", ".tsv"))]
    users_in_files = (user for path in paths for user in read_users(Path(path)))
    return _ResolvedUsers(parse_names({*names, *users_in_files} - {*paths}, name))
