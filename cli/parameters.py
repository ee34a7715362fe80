"""Typer parameters: those built from an analysis's options, and those that commands share."""

import logging
import os
import sys
from collections.abc import Iterable, Mapping
from enum import StrEnum
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from attrs import Attribute

from hashtagdb.analysis.options import OUTPUT_GROUP, RESOURCE_GROUP, get_public_default
from hashtagdb.cli.terminal import escape_lines

# polars and NumPy read these variables when they are imported.
_THREAD_COUNT_VARIABLES = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_SHORT_FLAGS = {"output": ["-o"]}


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"


class ExplanationTable(StrEnum):
    TIMELINE = "timeline"
    EXPOSURE = "exposure"
    DELAYS = "delays"
    FIRST_USERS = "first_users"
    SPREADERS = "spreaders"
    ORIGINALS = "originals"
    CASCADES = "cascades"
    TREE = "tree"


def build_parameter(name: str, annotation: object, default: object = None) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def build_option_parameter(option: Attribute[Any], defaults: Mapping[str, object]) -> Parameter:
    """Return the parameter of `option`. Typer converts numbers and flags, and passes on text."""
    metadata = option.metadata
    field_type = (get_args(option.type) or [option.type])[0]
    is_scalar = option.type in (field_type, field_type | None)  # type: ignore[operator]
    value_type: Any = field_type if is_scalar and field_type in (bool, int, float) else str
    return _build_option(
        option.name,
        list[str] if metadata.get("is_repeatable") else value_type,
        metadata["group"],
        metadata["metavar"],
        " ".join([metadata["summary"], *_describe_default(metadata)]),
        defaults.get(option.name, get_public_default(option)),
    )


def _describe_default(metadata: Mapping[str, Any]) -> list[str]:
    return [f"Default: {metadata['default']}."] if "default" in metadata else []


def _build_option(
    name: str, value_type: Any, group: str, metavar: str | None, text: str, default: object = None
) -> Parameter:
    flags = [f"--{name.replace('_', '-')}", *_SHORT_FLAGS.get(name, [])]
    option = typer.Option(*flags, help=text, metavar=metavar, rich_help_panel=group)
    return build_parameter(name, Annotated[value_type | None, option], default)


def pop_arguments(
    values: dict[str, Any], options: Iterable[Attribute[Any]]
) -> tuple[dict[str, Any], list[str]]:
    """Remove `options` from `values`. Return their arguments, and those that may name a file."""
    arguments, input_paths = {}, []
    for option in options:
        value = values.pop(option.name)
        if option.metadata.get("is_repeatable"):
            value = value or None
            if value and option.metadata["metavar"] != "FILE":
                value = [item.strip() for each in value for item in each.split(",") if item.strip()]
        if value and option.metadata.get("reads_files"):
            input_paths += value if isinstance(value, list) else [value]
        arguments[option.name] = value
    return arguments, input_paths


def apply_resource_options(values: dict[str, Any]) -> dict[str, Any]:
    """Remove `RESOURCE_PARAMETERS` from `values`, and return the limits for `connect`."""
    del values["verbose"]
    limits = {name: values.pop(name) for name in ("memory_limit", "threads")}
    if (limits["threads"] or 0) > 0:
        os.environ.update(dict.fromkeys(_THREAD_COUNT_VARIABLES, str(limits["threads"])))
    return limits


class _StandardErrorHandler(logging.Handler):
    """Writes to the current `sys.stderr`, which the progress bar redirects while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        print(escape_lines(self.format(record)), file=sys.stderr)


_LOG_HANDLER = _StandardErrorHandler()


def _enable_debug_log(context: typer.Context, is_verbose: bool) -> None:
    """Print the debug records of the logger `hashtagdb` until the command ends."""
    if is_verbose:
        logger = logging.getLogger("hashtagdb")
        level = logger.level
        context.call_on_close(lambda: logger.setLevel(level))
        context.call_on_close(lambda: logger.removeHandler(_LOG_HANDLER))
        logger.setLevel(logging.DEBUG)
        logger.addHandler(_LOG_HANDLER)


Verbose = Annotated[
    bool,
    typer.Option(
        "--verbose", callback=_enable_debug_log, help="Log each SQL statement and its duration."
    ),
]
OUTPUT_PARAMETERS = (
    _build_option("format", Format, OUTPUT_GROUP, "NAME", "table, csv, json or markdown."),
    _build_option("output", Path, OUTPUT_GROUP, "FILE", "A .csv, .json, .md or .parquet file."),
)
PART_PARAMETER = _build_option(
    "part", ExplanationTable, OUTPUT_GROUP, "NAME", f"One table: {', '.join(ExplanationTable)}."
)
RESOURCE_PARAMETERS = (
    _build_option(
        "memory_limit", str, RESOURCE_GROUP, "SIZE", "Such as 4GB; the rest goes to disk."
    ),
    _build_option("threads", int, RESOURCE_GROUP, "N", "Use at most N cores."),
    build_parameter("verbose", Verbose, False),
)
