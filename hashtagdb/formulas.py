"""The apostrophe that stops a spreadsheet from evaluating a CSV field as a formula.

Writing adds one apostrophe and reading removes one, so every text survives the round trip.
"""

import re

import polars as pl

# The patterns mean the same in Python, polars and DuckDB, whose `\s` differ.
_WHITESPACE = "[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_FORMULA_PATTERN = f"'*(?:{_WHITESPACE}*[=+@-]|[\t\r])"
ESCAPED_FORMULA_PATTERN = f"^'{_FORMULA_PATTERN}"


def escape_formulas(rows: pl.DataFrame) -> pl.DataFrame:
    """Prefix an apostrophe to each text that is a formula, after any apostrophes of its own."""
    text = pl.col(pl.String)
    is_formula = text.str.contains(f"^{_FORMULA_PATTERN}") & ~text.str.contains(r"^-[\d.]+$")
    return rows.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep())


def unescape_formula(field: str) -> str:
    """Return `field` without the apostrophe that `escape_formulas` adds."""
    return field[1:] if re.match(ESCAPED_FORMULA_PATTERN, field) else field
