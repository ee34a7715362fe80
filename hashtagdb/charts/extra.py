"""Importing this fails, with the install command, unless the `report` extra is there."""

from hashtagdb.errors import HashtagDBError

try:
    import altair as alt
    import jinja2
    import vl_convert
except ImportError as error:
    raise HashtagDBError(
        "Reports and charts need the report extra. In your clone of hashtagdb, run:\n"
        '    pip install ".[report]"\n'
        "or, anywhere: pip install altair jinja2 vl-convert-python"
    ) from error

__all__ = ["alt", "jinja2", "vl_convert"]
