"""Column name normalization, and the protocols through which readers locate a header row."""

import re
from collections.abc import Sequence
from typing import Protocol

# Normalized column names. Those after a semicolon apply only if no earlier one is present.
HANDLE_NAMES = (
    # Beside a screen name, `user_name` is the display name, which many users share.
    "handle; screenname; userscreenname; authorusername; userusername; authorhandle; username"
)
USER_NAMES: str = (
    f"useridstr; userid authorid accountid uid; fromuserid; user author account; {HANDLE_NAMES}"
)


class HeaderMatcher(Protocol):
    """Identifies the header row among candidate rows."""

    def matches_header(self, header: Sequence[str]) -> bool:
        """Return whether `header` has all required columns."""

    def score_header(self, header: Sequence[str]) -> tuple[int, ...]:
        """Return a sort key that is greatest for the most likely header row."""


class ExpectedColumns(HeaderMatcher, Protocol):
    """The columns that the caller of a reader expects in an input of the kind `kind`."""

    kind: str

    @property
    def uses_column_numbers(self) -> bool:
        """Whether columns are selected by number, as in a file without a header."""

    def matches_header(self, header: Sequence[str], is_json: bool = False) -> bool:
        """Return whether `header`, a row or the paths of JSON records, has all required columns."""

    def describe_missing_column(self, header: Sequence[str], label: str) -> str:
        """Return an error message for the first column that `header` lacks, or an empty string."""


def normalize_column_name(name: str) -> str:
    """Return `name` in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", name).lower()


def clear_numeric_names(row: Sequence[str]) -> list[str]:
    """Return `row` with numeric fields emptied, so that they do not match column numbers."""
    return ["" if field.isdecimal() else field for field in row]
