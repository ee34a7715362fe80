"""The project's SQL files, and the compiler that resolves their dependency headers.

A file in relations/ is addressed by its name, and any other file by its path, such as `load/prune`.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).parent
_HEADER_PATTERN = re.compile(r"^-- (depends|bind|inline|materialize): (.+)\n", re.MULTILINE)
# Scripts, which have no header, include another file as a CTE with this line.
_INCLUDE_PATTERN = re.compile(r"^ *-- with: ([\w/]+)$", re.MULTILINE)
_QUERY_START_PATTERN = re.compile(r"^ *(?:(with(?: recursive)?)$|(?=select|update))", re.MULTILINE)


@dataclass(frozen=True)
class SqlFile:
    """The text of a file without its header, and the header's fields."""

    text: str
    dependencies: list[str]
    bindings: dict[str, str]  # `-- inline: name` binds `name` to itself
    inlines_all: bool
    materialization: str
    cte_hint: str


@dataclass(frozen=True)
class Statement:
    """Compiled SQL, with the temporary relations and the bound parameters that it reads."""

    text: str
    inputs: tuple[str, ...]
    parameters: frozenset[str]


class _Binding(NamedTuple):
    name: str
    target: str
    level: int  # the index of the WITH clause of the file that declares the binding


def read(name: str) -> str:
    """Return the compiled text of the file `name`."""
    return compile_statement(name).text


def read_as_temporary(name: str) -> str:
    """Return the file of a stored macro, changed to define it for one connection only."""
    return read(name).replace("create or replace macro", "create or replace temp macro", 1)


@cache
def list_relations() -> dict[str, Path]:
    """Return the path of each file in relations/, by relation name."""
    return {path.stem: path for path in _ROOT.glob("relations/*/*.sql")}


def get_materialization(name: str) -> str | None:
    """Return `table`, `view`, `manual` or `inline`, or None if `name` has no file."""
    return parse_file(name).materialization if "/" in name or name in list_relations() else None


@cache
def parse_file(name: str) -> SqlFile:
    """Read the file `name`, expand its includes and parse its header."""
    path = _ROOT / f"{name}.sql" if "/" in name else list_relations()[name]
    text = path.read_text(encoding="utf-8")
    fields: dict[str, list[str]] = {"depends": [], "bind": [], "inline": [], "materialize": []}
    for key, values in _HEADER_PATTERN.findall(text):
        fields[key] += values.split(", ")
    materialization, *hints = fields["materialize"] or ["inline"]
    return SqlFile(
        text=_INCLUDE_PATTERN.sub(_format_include, _HEADER_PATTERN.sub("", text)),
        dependencies=fields["depends"],
        bindings=dict(binding.split(" = ") for binding in fields["bind"])
        | {name: name for name in fields["inline"] if name != "*"},
        inlines_all="*" in fields["inline"],
        materialization=materialization,
        cte_hint=" ".join(hints),
    )


@cache
def compile_statement(name: str) -> Statement:
    """Compile the file `name`, with its inline dependencies as CTEs in topological order."""
    compiler = _Compiler(name)
    text, _ = compiler.expand_file(parse_file(name), ())
    parameters = re.findall(r"\$(\w+)", re.sub(r"--.*", "", text))
    return Statement(text, tuple(compiler.inputs), frozenset(parameters))


class _Compiler:
    """Builds the WITH clauses of one statement.

    A CTE goes into the clause of the innermost file whose bindings it depends on. So a CTE that no
    binding affects is defined once, in the outermost clause.
    """

    def __init__(self, name: str) -> None:
        self.inputs: dict[str, None] = {}  # an ordered set
        self._name = name
        self._clauses: list[dict[str, tuple[str, set[int]]]] = []
        self._resolve_name = cache(self._add_dependency)

    def expand_file(self, file: SqlFile, outer: tuple[_Binding, ...]) -> tuple[str, set[int]]:
        """Return the text of `file` with its CTEs, and the levels of the `outer` bindings used."""
        level = len(self._clauses)
        self._clauses.append({})
        bindings = (*outer, *(_Binding(*pair, level) for pair in file.bindings.items()))
        levels = {used for name in file.dependencies for used in self._resolve_name(name, bindings)}
        ctes = [cte for cte, _ in self._clauses[level].values()]
        return _prepend_ctes(file.text, ctes), levels - {level}

    def _add_dependency(self, name: str, bindings: tuple[_Binding, ...]) -> set[int]:
        """Add `name` as a CTE or as an input, and return the levels of the bindings used."""
        target, levels = name, set()
        if binding := next((each for each in reversed(bindings) if each.name == name), None):
            # The target sees neither its own binding nor those of inner files.
            target, levels = binding.target, {binding.level}
            bindings = tuple(b for b in bindings if b.level <= binding.level and b != binding)
        elif not self._is_inline(name):
            self.inputs[name] = None
            return levels
        is_bound = any(each.name == target for each in bindings)
        if target == name or (self._is_inline(target) and not is_bound):
            text, used_levels = self.expand_file(parse_file(target), bindings)
            hint = parse_file(target).cte_hint
        else:
            text, hint = f"select * from {target}\n", "not materialized"
            used_levels = set() if "." in target else self._resolve_name(target, bindings)
        levels |= used_levels
        definition = (f"{name} as {hint} (\n{text})", levels)
        if self._clauses[max(levels, default=0)].setdefault(name, definition)[1] != levels:
            raise ValueError(f"{self._name} reads {name} both with and without a binding.")
        return levels

    def _is_inline(self, name: str) -> bool:
        materialization = get_materialization(name)
        inlines_all = parse_file(self._name).inlines_all
        return materialization == "inline" or (inlines_all and materialization is not None)


def _prepend_ctes(text: str, ctes: list[str]) -> str:
    def format_clause(start: re.Match[str]) -> str:
        definitions = ",\n\n".join(ctes)
        return f"{start[1]}\n{definitions},\n" if start[1] else f"with\n{definitions}\n\n"

    return _QUERY_START_PATTERN.sub(format_clause, text, count=1) if ctes else text


def _format_include(line: re.Match[str]) -> str:
    return f"{line[1].rpartition('/')[2]} as (\n{parse_file(line[1]).text}),"
