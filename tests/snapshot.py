"""Comparison of values with the JSON files in tests/snapshots, which `make snapshots` rewrites."""

import json
import os
from pathlib import Path

import pytest

SNAPSHOT_DIRECTORY = Path(__file__).parent / "snapshots"
RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-6
SIGNIFICANT_DIGITS = 6
MAX_LINE_LENGTH = 120


def assert_matches_snapshot(name, value):
    """Compare `value` with snapshots/`name`.json, or rewrite that if UPDATE_SNAPSHOTS is set."""
    path = SNAPSHOT_DIRECTORY / f"{name}.json"
    actual = json.loads(json.dumps(value, default=str), parse_float=round_float, parse_constant=str)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(format_json(actual) + "\n", encoding="utf-8")
    expected = json.loads(path.read_text(encoding="utf-8"))
    differences = "\n".join(find_differences(actual, expected, name))
    assert not differences, f"If this change is intended, run `make snapshots`:\n{differences}"


def round_float(text):
    return float(f"{float(text):.{SIGNIFICANT_DIGITS}g}")


def format_json(value, indent=""):
    """Format `value` with one key per line, and with short dictionaries and lists on one line."""
    text = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict) or len(indent + text) <= MAX_LINE_LENGTH:
        return text
    lines = (
        f"{indent}  {format_json(key)}: {format_json(item, indent + '  ')}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def find_differences(actual, expected, location):
    """Yield a message for each value that differs. The order of dictionary keys is ignored."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in expected | actual:
            yield from find_differences(
                actual.get(key, "<missing>"), expected.get(key, "<missing>"), f"{location}.{key}"
            )
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            yield from find_differences(*pair, f"{location}[{index}]")
    elif actual != (
        pytest.approx(expected, rel=RELATIVE_TOLERANCE, abs=ABSOLUTE_TOLERANCE)
        if isinstance(expected, float)
        else expected
    ):
        yield f"{location}: expected {expected!r}, got {actual!r}"
