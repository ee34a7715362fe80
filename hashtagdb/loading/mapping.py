"""Maps the columns of a source to the view `role_rows`, which has one column per role."""

from dataclasses import dataclass

import duckdb

from hashtagdb.engine.session import Session
from hashtagdb.loading.columns import ColumnIndexes, ColumnMatcher, is_handle_name, is_time_of_day
from hashtagdb.loading.formats import Format
from hashtagdb.readers import json_records
from hashtagdb.readers.headers import normalize_column_name
from hashtagdb.readers.sources import Field, Source

_NULL_TEXT = "null::varchar"
# Each role's column in a format's query and in `role_rows`, and the macro of
# sql/load/field_parsers.sql that parses it.
_ROLES = {
    "posts": {
        "user": ("user_id", "read_id"),
        "time": ("posted_at", "read_text"),
        "id": ("post_id", "read_post_id"),
        "handle": ("handle", "read_name"),
        "text": ("text", "read_post_text"),
        "tag": ("tag_cell", "read_name"),
        "lang": ("lang", "read_name"),
        "followers": ("followers_count", "read_text"),
        "parent_kind": ("parent_kind", "read_parent_kind"),
        "parent": ("repost_id", "read_parent_id"),
        "parent_user": ("repost_user_id", "read_parent_user"),
        "parent_handle": ("repost_handle", "read_name"),
        "via": ("via_id", "read_parent_id"),
        "reply": ("reply_id", "read_parent_id"),
        "reply_user": ("reply_user_id", "read_parent_user"),
        "reply_handle": ("reply_handle", "read_name"),
        "quote": ("quote_id", "read_parent_id"),
        "quote_user": ("quote_user_id", "read_parent_user"),
        "quote_handle": ("quote_handle", "read_name"),
    },
    "follows": {
        "follower": ("follower", "read_id"),
        "followee": ("followee", "read_id"),
        "since": ("followed_at", "read_name"),
    },
}
# The columns that only a format or a JSON file fills, and their values otherwise.
_COMMON = {"line": "null::bigint"} | dict.fromkeys(
    ("raw", "event", "fault", "record_id"), _NULL_TEXT
)
_FORMAT_COLUMN_DEFAULTS = {
    "posts": _COMMON
    | {"tags": "null::varchar[]"}
    | {f"original_{name}": _NULL_TEXT for name in ("at", "text", "followers_count", "record_id")},
    "follows": _COMMON | {"is_mutual": "false"},
}
_WALL_CLOCK_TYPES = ("DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS")


@dataclass(frozen=True)
class ColumnMapping:
    """The source columns that were assigned to roles."""

    columns: dict[str, str]  # by role, where a column of the source fills it
    has_fixed_times: bool  # the format defines the times, so no detection is needed
    has_tag_column: bool


def define_mapping(
    session: Session, source: Source, format: Format | None, matcher: ColumnMatcher, label: str
) -> ColumnMapping:
    """Define the view `role_rows` over `source`, and return the column assignment."""
    is_export = format is not None and format.reads_json
    fields = _define_mapped_rows(session, source, format, matcher, label)
    outputs = session.cursor.table("mapped_rows").columns
    roles = _ROLES[matcher.kind]
    mapped = [role for role, (column, _) in roles.items() if column in outputs]
    header = [field.name for field in fields]
    selection = matcher.select_columns(
        header,
        _detect_time_of_day_fields(session, fields),
        label,
        mapped,
        uses_only_named_columns=is_export,
    )

    expressions = {
        name: name if name in outputs else default
        for name, default in _FORMAT_COLUMN_DEFAULTS[matcher.kind].items()
    }
    for role, (column, parser) in roles.items():
        if role in selection.roles:
            expressions[column] = _build_parse_expression(fields[selection.roles[role]], parser)
        elif role in mapped and role not in matcher.named:
            # In a platform's export, only the post text needs cleaning.
            expressions[column] = column if is_export and role != "text" else f"{parser}({column})"
        else:
            expressions[column] = _NULL_TEXT
    _add_time_expressions(expressions, selection, fields)
    if matcher.kind == "posts":
        _adjust_posts(expressions, selection, fields, matcher, is_export)
    else:
        _adjust_follows(expressions, selection, header, matcher)
    session.execute(
        f"create or replace temp view role_rows ({', '.join(expressions)}) as"
        f" select {', '.join(expressions.values())} from mapped_rows"
    )
    return ColumnMapping(
        {role: header[index] for role, index in selection.roles.items()},
        has_fixed_times=is_export and {"time", "since"}.isdisjoint(selection.roles),
        has_tag_column="tag" in selection.roles,
    )


def _define_mapped_rows(
    session: Session, source: Source, format: Format | None, matcher: ColumnMatcher, label: str
) -> list[Field]:
    """Define the view `mapped_rows`, and return the fields that can be read from it."""
    if format and format.reads_json and not (matcher.named or matcher.extra_columns):
        session.execute(f"create or replace temp view mapped_rows as\n{format.query}")
        return []
    if source.is_json:
        is_export = format is not None and format.reads_json
        query = format.query if format and is_export else "from source_rows"
        session.execute(f"create or replace temp table json_rows as\n{query}")
        fields, rows = json_records.list_fields(session, "json_rows", label), "json_rows"
    else:
        table, rows = session.cursor.table("source_rows"), "source_rows"
        fields = list(map(Field, source.header, table.columns, map(str, table.types), strict=True))
    if format is None or format.reads_json:
        session.execute(f"create or replace temp view mapped_rows as from {rows}")
        return fields
    by_name = {normalize_column_name(field.name): _build_text_expression(field) for field in fields}
    struct_fields = ", ".join(
        f'"{name}": {by_name.get(normalize_column_name(name), _NULL_TEXT)}'
        for name in format.field_names
    )
    session.execute(
        f"create or replace temp view cells as"
        f" select *, {{{struct_fields or 'none: 0'}}} as cell"
        f" from {rows}; create or replace temp view mapped_rows as\n{format.query}"
    )
    return fields


def _detect_time_of_day_fields(session: Session, fields: list[Field]) -> list[bool]:
    """Return, for each of `fields`, whether its first value is a time of day."""
    if not fields:
        return []
    texts = ", ".join(f"any_value({_build_text_expression(field)})" for field in fields)
    [first] = session.execute(f"select {texts} from (from mapped_rows limit 20)").fetchall()
    return list(map(is_time_of_day, first))


def _build_text_expression(field: Field) -> str:
    """Return the SQL expression that converts `field` to text."""
    if field.type in ("FLOAT", "DOUBLE"):
        return f"nullif({field.expression}, 'nan')::varchar"
    if field.type == "BLOB":
        return f"coalesce(try(decode({field.expression})), {field.expression}::varchar)"
    if field.type.endswith("]"):
        return f"to_json({field.expression})::varchar"
    return f"{field.expression}::varchar"


def _build_parse_expression(field: Field, parser: str) -> str:
    """Return the SQL expression that parses `field` with the macro `parser`."""
    is_clean = field.type.endswith(("INT", "INTEGER")) and "parent" not in parser
    return (
        _build_text_expression(field) if is_clean else f"{parser}({_build_text_expression(field)})"
    )


def _add_time_expressions(
    expressions: dict[str, str], selection: ColumnIndexes, fields: list[Field]
) -> None:
    """Replace the time in `expressions` with `typed_time`, `wall_time` and `written_time`."""
    time_text = expressions.pop("posted_at", None) or expressions.pop("followed_at")
    expressions["typed_time"], expressions["wall_time"] = "null::timestamptz", "null::timestamp"
    expressions["written_time"] = _NULL_TEXT
    index = selection.roles.get("time", selection.roles.get("since"))
    field = None if index is None else fields[index]
    if selection.time_of_day_index is not None:
        time_of_day = _build_parse_expression(fields[selection.time_of_day_index], "read_text")
        expressions["written_time"] = (
            f"replace({time_text}, ' 00:00:00', '') || ' ' || {time_of_day}"
        )
    elif field and field.type == "TIMESTAMP WITH TIME ZONE":
        expressions["typed_time"] = field.expression
    elif field and field.type in _WALL_CLOCK_TYPES:
        expressions["wall_time"] = f"try({field.expression}::timestamp)"
    else:
        expressions["written_time"] = time_text


def _adjust_posts(
    expressions: dict[str, str],
    selection: ColumnIndexes,
    fields: list[Field],
    matcher: ColumnMatcher,
    is_export: bool,
) -> None:
    """Add the extra columns to `expressions`, and clear those that conflict with `selection`."""
    user = selection.roles.get("user")
    is_handle = user is not None and is_handle_name(fields[user].name)
    if is_handle or (user is not None and is_export):
        # Parent authors must use the same identifiers as the user column.
        for kind in ("repost", "reply", "quote"):
            if not (kind == "repost" and "parent_user" in matcher.named):
                expressions[f"{kind}_user_id"] = (
                    expressions[f"{kind}_handle"] if is_handle else _NULL_TEXT
                )
    if (index := selection.roles.get("followers")) is not None and fields[index].type.startswith(
        ("FLOAT", "DOUBLE", "DECIMAL")
    ):
        # As text, the fraction 1.234 would be parsed as a count with a thousands separator.
        number = fields[index].expression
        expressions["followers_count"] = f"if({number} % 1 = 0, {number}::double, null)::varchar"
    if "followers" in matcher.named:
        expressions["original_followers_count"] = _NULL_TEXT
    if is_export and not matcher.named.keys().isdisjoint(("id", "parent")):
        expressions["via_id"] = _NULL_TEXT
    if not matcher.named.keys().isdisjoint(("tag", "text")):
        expressions["tags"], expressions["original_text"] = "null::varchar[]", _NULL_TEXT
    if not matcher.named.keys().isdisjoint(("id", "time", "parent")):
        expressions["original_at"] = _NULL_TEXT
    entries = ", ".join(
        f"{duckdb.ConstantExpression(name)}: read_text({_build_text_expression(fields[index])})"
        for name, index in selection.extra_columns.items()
    )
    expressions["kept"] = f"map {{{entries}}}" if entries else "null"


def _adjust_follows(
    expressions: dict[str, str], selection: ColumnIndexes, header: list[str], matcher: ColumnMatcher
) -> None:
    """Apply `follower`, `reverse` and `undirected` to `expressions`. Reject repeated headers."""
    if "followee" in selection.roles:
        # Concatenated files repeat their header, which would otherwise be a valid edge.
        name = header[selection.roles["followee"]]
        if not name.isdecimal():
            is_header = f"{expressions['followee']} = {duckdb.ConstantExpression(name)}"
            expressions["fault"] = (
                f"if({is_header}, 'the header is repeated', {expressions['fault']})"
            )
    if matcher.owner and expressions["follower"] == _NULL_TEXT:
        owner = duckdb.ConstantExpression(matcher.owner.strip().removeprefix("@"))
        expressions["follower"] = f"if({expressions['followee']} is null, null, {owner})"
    if matcher.options.reverse:
        expressions["follower"], expressions["followee"] = (
            expressions["followee"],
            expressions["follower"],
        )
    if matcher.options.undirected:
        expressions["is_mutual"] = "true"
