"""The option tables in docs/ are generated from the analyses. `make snapshots` rewrites them.

A table stands between `<!-- options: NAME -->` and `<!-- end options -->`. With
`<!-- options: NAME except OTHER -->` it omits the options that are described as in OTHER.
"""

import os
import re
from pathlib import Path

import pytest

from hashtagdb import Database
from hashtagdb.analysis.definition import list_analyses
from hashtagdb.analysis.options import get_public_default

TABLE_PATTERN = re.compile(
    r"(<!-- options: (\w+)(?: except (\w+))? -->\n).*?(<!-- end options -->)", re.DOTALL
)
PAGES = [
    page
    for page in sorted(Path(__file__).parent.parent.glob("docs/*.md"))
    if "<!-- options: " in page.read_text(encoding="utf-8")
]


def format_default(option):
    default = option.metadata.get("default", get_public_default(option))
    if isinstance(default, float):
        return f"{default:g}"
    return "" if default is None else "off" if default is False else str(default)


def format_rows(analysis_name):
    rows = []
    for option in list_analyses(Database)[analysis_name].options:
        meaning = f"{option.metadata['summary']} {option.metadata.get('details', '')}".strip()
        flag = f"--{option.name.replace('_', '-')}"
        rows.append(f"| `{flag}` | {format_default(option)} | {meaning} |")
    return rows


def format_table(match):
    start, analysis_name, other_name, end = match.groups()
    omitted_rows = format_rows(other_name) if other_name else []
    rows = [row for row in format_rows(analysis_name) if row not in omitted_rows]
    return "\n".join([start, "| Option | Default | Meaning |", "|---|---|---|", *rows, "", end])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_option_tables_match_declarations(page):
    expected = TABLE_PATTERN.sub(format_table, page.read_text(encoding="utf-8"))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        page.write_text(expected, encoding="utf-8")

    assert page.read_text(encoding="utf-8") == expected, "Run `make snapshots`."


def test_rank_has_generated_option_table():
    tables = [TABLE_PATTERN.findall(page.read_text(encoding="utf-8")) for page in PAGES]

    assert "rank" in [analysis_name for page in tables for _, analysis_name, _, _ in page]
