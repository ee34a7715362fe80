"""Formatting of times as dates, or as period numbers if the data uses those."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self


class PeriodNumber(datetime):
    """A period number from an option, as the timestamp that stores it."""

    @classmethod
    def from_number(cls, number: int) -> Self:
        return cls(1970, 1, 1, tzinfo=UTC) + timedelta(days=number)


def get_period_number(at: datetime) -> int:
    return (at - PeriodNumber.from_number(0)).days


@dataclass(frozen=True)
class TimeFormatter:
    counts_periods: bool

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Create a formatter from `Run.settings`."""
        return cls(settings["counts_periods"])

    def format_timestamp(self, at: datetime) -> str:
        return f"period {get_period_number(at)}" if self.counts_periods else f"{at:%Y-%m-%d %H:%M}"

    def format_span(self, first: datetime, last: datetime) -> str:
        if self.counts_periods:
            return f"periods {get_period_number(first)} to {get_period_number(last)}"
        return f"{self.format_timestamp(first)} to {self.format_timestamp(last)} UTC"

    def format_duration(self, label: str) -> str:
        """Format a duration such as '6h', to follow "per" or "every"."""
        if self.counts_periods and (days := re.fullmatch(r"(\d+)d", label)):
            return "period" if days[1] == "1" else f"{days[1]} periods"
        return label
