"""The words and number formats that the terminal and the report share."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.spread.options import CONTINUOUS

VERDICTS = {
    "viral": "passed from user to user",
    "broadcast": "came straight from a few accounts",
    "unclear": "too little evidence either way",
    "community": "mostly a shared interest of connected users",
    "external": "mostly posted independently, as with news or habit",
}
SPREAD = ("viral", "broadcast")
MAX_POST_CHARACTERS = 500
REPOST_ORIGIN_NOTE = "Reposts here include quotes and replies."
# The setting `graph` of data with no follows and nothing to infer them from.
NO_GRAPH = "none"
# Control characters, the overrides that reverse the text after them, and what XML cannot hold.
_CONTROL_CHARACTER = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)


def escape_control_characters(text: str) -> str:
    """Return `text` with Python escapes for the characters that are unsafe in a terminal or SVG."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def format_post_text(text: str) -> str:
    """Return `text` on one line, escaped, and truncated to MAX_POST_CHARACTERS."""
    line = " ".join(text.split())
    suffix = "…" if len(line) > MAX_POST_CHARACTERS else ""
    return escape_control_characters(line[:MAX_POST_CHARACTERS]) + suffix


def format_headline(verdict: str | None) -> str:
    return f"{verdict}: {VERDICTS[verdict]}" if verdict else "as published, without a verdict"


def format_percentage(rate: float | None) -> str:
    """A rate in percent, to three digits, without the sign."""
    if rate is None:
        return ""
    return "0" if rate == 0 else f"{100 * rate:#.3g}".rstrip(".") if rate >= 1e-6 else "<0.0001"


def format_rho_range(row: Mapping[str, Any]) -> str:
    return (
        ""
        if row["rho_low"] is None
        else f"{format_percentage(row['rho_low'])}–{format_percentage(row['rho_high'])}"
    )


def format_share(part: float | None) -> str:
    """`part` in whole percent. Only 0 and 1 are written as 0% and 100%."""
    if part is None:
        return ""
    return "<1%" if 0 < part < 0.005 else ">99%" if 0.995 <= round(part, 9) < 1 else f"{part:.0%}"


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_continuous(settings: Mapping[str, Any]) -> bool:
    return bool(settings["model"] == CONTINUOUS)


def format_delay(seconds: float, settings: Mapping[str, Any]) -> str:
    """A length of time to about two digits, such as "8min" or "1.5h"."""
    units = [("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1)]
    if TimeFormatter.from_settings(settings).counts_periods:
        units = [(" periods", 86_400)]
    name, length = next((unit for unit in units if seconds >= unit[1]), units[-1])
    return f"{round(seconds / length, int(seconds < 10 * length)):,g}{name}"


def format_followee_range(level: Mapping[str, Any]) -> str:
    """The label of a row of an exposure curve."""
    return "–".join(map(str, sorted({level["followees"], level["followees_to"]})))


def format_user_name(user: Mapping[str, Any]) -> str:
    if user["handle"]:
        return f"@{user['handle'].lstrip('@')}"
    return "unknown" if user["user_id"] is None else str(user["user_id"])


def format_followers(user: Mapping[str, Any]) -> str:
    return "unknown" if user["followers"] is None else f"{user['followers']:,}"


def format_post_time(post: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """`posted_at` is null for an original that is known only from its reposts."""
    return (
        TimeFormatter.from_settings(settings).format_timestamp(post["posted_at"])
        if post["posted_at"]
        else "not loaded"
    )


def format_first_post(user: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """The source of a repost may have no post in the data."""
    return (
        TimeFormatter.from_settings(settings).format_timestamp(user["first_post_at"])
        if user["first_post_at"]
        else "not seen"
    )


def format_step(settings: Mapping[str, Any]) -> str:
    return TimeFormatter.from_settings(settings).format_duration(settings["step"])


def format_span(settings: Mapping[str, Any]) -> str:
    ends = (datetime.fromisoformat(settings[name]) for name in ("first_at", "last_at"))
    return TimeFormatter.from_settings(settings).format_span(*ends)


def format_period(settings: Mapping[str, Any]) -> str:
    if format_step(settings) == "period" or is_continuous(settings):
        return format_span(settings)
    return (
        f"{format_span(settings)}, in {format_count(settings['steps'], 'step')} of"
        f" {format_step(settings)}"
    )


def format_model(settings: Mapping[str, Any]) -> str:
    if is_continuous(settings):
        return CONTINUOUS
    published = " as published" if settings["paper"] else ""
    lookback = "" if settings["model"] == "ipsi" else f", lookback {settings['lookback']}"
    return f"{settings['model']}{published}{lookback}, δ {settings['delta']:g}"


def describe_terms(settings: Mapping[str, Any]) -> dict[str, str]:
    """What the figures of a ranking mean."""
    terms = {
        "ρ": (
            f"spread rate: the chance per {format_step(settings)} that a post wins over a follower"
        ),
        "ε": (
            f"outside rate: the chance per {format_step(settings)} of taking it from news or"
            " elsewhere"
        ),
        "net": "network share: adoptions by repost, quote or reply, or via a followee",
        "reposts": "the share of adoptions that were reposts",
    }
    if not is_continuous(settings):
        return terms
    return terms | {
        "ρ": "spread rate: the chance that one post wins over one follower",
        "delay": "the median time from a post to an adoption that it caused",
        "R": "adoptions caused per adopter; above 1, the tag grows by itself",
    }


def format_tag_size(tag: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    place = f"Rank {tag['rank']:,} of {settings['rows']:,}" if tag["rank"] else "Not ranked"
    return (
        f"{place}, with {format_count(tag['users'], 'user')} and"
        f" {format_count(tag['posts'], 'post')}"
    )
