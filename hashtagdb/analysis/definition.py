"""`define_analysis`: one declaration, from which the method, command and SQL macros derive.

`hashtagdb --help` imports every module that declares an analysis. Such a module must therefore
import DuckDB, polars and NumPy, and any module that uses them, with `lazy`.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, cast

from attrs import Attribute

from hashtagdb.analysis.connection import Connection
from hashtagdb.analysis.options import BaseOptions, get_public_default
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.engine.session import Engine

type AnalysisFunction[Options, Result] = Callable[[Engine, Options], tuple[Run | None, Result]]

_MARKDOWN_LINK = re.compile(r"\[([^]]+)\]\([^)]+\)")


@dataclass(frozen=True, kw_only=True)
class Macro:
    """A SQL table macro with one parameter per option of an analysis.

    Attributes:
        columns: The result columns, as in "tag varchar, score double".
        results_table: Instead of `columns`, the table of stored results with those columns.
        released_parameters: The parameter names whose positions are public, separated by spaces.
            The other options follow them.
        omitted: The options that are not parameters.
        compute: The function that returns the rows, if it is not that of the analysis.
    """

    name: str
    columns: str = ""
    results_table: str = ""
    released_parameters: str = ""
    omitted: tuple[str, ...] = ()
    compute: AnalysisFunction[Any, Any] | None = None


@dataclass(frozen=True)
class Analysis:
    """The arguments of `define_analysis`, and the function that it decorates."""

    options_type: type[BaseOptions]
    compute: AnalysisFunction[Any, Any]
    macros: Sequence[Macro]
    omitted: Sequence[str]
    uses_calling_thread: bool

    @property
    def options(self) -> list[Attribute[Any]]:
        """The fields that the method and the command list."""
        return [each for each in self.options_type.list_fields() if each.name not in self.omitted]

    @property
    def description(self) -> str:
        return inspect.getdoc(self.compute) or ""

    def run(self, database: Connection, options: BaseOptions) -> Any:
        """Return the result for the parsed `options`, and set `database.last_run`."""
        engine = database._engine
        if self.uses_calling_thread:
            run, result = self.compute(engine, options)
        else:
            run, result = engine.run_interruptibly(lambda: self.compute(engine, options))
        database.last_run = run or database.last_run
        return result


def define_analysis[**Parameters, Options: BaseOptions](
    options_type: Callable[Parameters, Options],
    *,
    macros: Sequence[Macro] = (),
    omitted: Sequence[str] = (),
    uses_calling_thread: bool = False,
) -> _AnalysisDecorator[Parameters, Options]:
    """Turn a function into a method of `Database` with the parameters of `options_type`.

    The function takes the engine and the parsed options. It returns the `Run` that becomes
    `last_run`, or None, and the result. The first line of its docstring is the command's help.

    Args:
        macros: The SQL table macros to create on each connection.
        omitted: Inherited options that the method and the command do not list.
        uses_calling_thread: The function calls `engine.run_interruptibly` itself. Otherwise
            all of it runs on a worker thread, where Ctrl-C interrupts only SQL.
    """
    return _AnalysisDecorator(cast("Any", options_type), macros, omitted, uses_calling_thread)


@dataclass(frozen=True)
class _AnalysisDecorator[**Parameters, Options]:
    options_type: type[BaseOptions]
    macros: Sequence[Macro]
    omitted: Sequence[str]
    uses_calling_thread: bool

    def __call__[Result](
        self, compute: AnalysisFunction[Options, Result]
    ) -> Callable[Concatenate[Connection, Parameters], Result]:
        return _build_method(Analysis(compute=compute, **vars(self)))


def list_analyses(database_type: type[Connection]) -> dict[str, Analysis]:
    """Return the analyses of `database_type` by method name, in order of definition."""
    return {
        name: member.analysis
        for base in reversed(database_type.__mro__)
        for name, member in vars(base).items()
        if hasattr(member, "analysis")
    }


def _build_method(analysis: Analysis) -> Callable[..., Any]:
    parameters = [
        inspect.Parameter(
            option.name,
            inspect.Parameter.KEYWORD_ONLY
            if option.kw_only
            else inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=get_public_default(option),
            annotation=option.metadata["accepted_type"],
        )
        for option in sorted(analysis.options, key=lambda option: bool(option.kw_only))
    ]
    positional = [each for each in parameters if each.kind != each.KEYWORD_ONLY]
    binder = inspect.Signature([*positional, inspect.Parameter("_", inspect.Parameter.VAR_KEYWORD)])

    def run_analysis(self: Connection, /, *arguments: object, **keywords: object) -> Any:
        values = binder.bind(*arguments, **keywords).arguments
        values |= values.pop("_", {})
        return analysis.run(self, analysis.options_type.from_arguments(**values))

    self_parameter = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([self_parameter, *parameters])
    vars(run_analysis).update(analysis=analysis, __signature__=signature)
    run_analysis.__doc__ = _build_docstring(analysis)
    return run_analysis


def _build_docstring(analysis: Analysis) -> str:
    """Return the description of `analysis`, followed by a paragraph for each option."""
    entries = []
    for option in analysis.options:
        text = f"{option.name}: {option.metadata['summary']} {option.metadata.get('details', '')}"
        if "default" in option.metadata:
            text = f"{text.strip()} Default: {option.metadata['default']}."
        text = _MARKDOWN_LINK.sub(r"\1", text)
        entries.append(textwrap.fill(text, 88, initial_indent=" " * 4, subsequent_indent=" " * 8))
    return "\n".join([analysis.description, *(["", "Args:", *entries] if entries else [])])
