"""The dependency headers of the SQL files, their compiler, and the session's resolver."""

import json
import logging
import re
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb
import polars as pl
import pytest

from hashtagdb import sql

ROOT = Path(sql.__file__).parent
RELATIONS = sorted(sql.list_relations())
STATEMENTS = sorted(
    f"{path.parent.name}/{path.stem}"
    for directory in ("macros", "statements")
    for path in (ROOT / directory).glob("*.sql")
    if "-- depends:" in path.read_text(encoding="utf-8")
)


def find_tables(node, cte_names=frozenset()):
    """Return the unqualified and temporary tables that a serialized syntax tree reads."""
    if isinstance(node, list):
        return {name for child in node for name in find_tables(child, cte_names)}
    if not isinstance(node, dict):
        return set()
    if node.get("type") == "BASE_TABLE":
        is_unqualified = not node["schema_name"] and node["table_name"] not in cte_names
        return {node["table_name"]} if is_unqualified or node["catalog_name"] == "temp" else set()
    names = set()
    if node.get("type") == "RECURSIVE_CTE_NODE":
        cte_names |= {node["cte_name"]}
    for cte in node.get("cte_map", {}).get("map", []):  # each sees only the preceding CTEs
        names |= find_tables(cte["value"], cte_names)
        cte_names |= {cte["key"]}
    return names | find_tables([node[key] for key in node if key != "cte_map"], cte_names)


def read_table_names(text):
    """Return the tables that a query, a table macro or an update reads."""
    query = re.sub(
        r"^update (\w+).*?(?:^from (\w+)|\Z)",
        lambda update: f"select * from {update[1]}, {update[2] or update[1]}",
        text.rpartition(" as table\n")[2],
        flags=re.MULTILINE | re.DOTALL,
    )
    [(serialized,)] = duckdb.execute("select json_serialize_sql(?)", [query]).fetchall()
    tree = json.loads(serialized)
    assert not tree["error"], tree["error_message"]
    return find_tables(tree)


@pytest.fixture
def session(db):
    with db._engine.session() as session:
        yield session


def list_temporary_tables(session):
    return {*session.query_frame("from duckdb_tables() where temporary")["table_name"]}


@pytest.mark.parametrize("name", RELATIONS + STATEMENTS)
def test_header_lists_exactly_the_tables_that_the_file_reads(name):
    file, statement = sql.parse_file(name), sql.compile_statement(name)

    assert sorted(file.dependencies) == sorted(read_table_names(file.text))
    assert set(statement.inputs) == read_table_names(statement.text)


def test_relation_files_have_unique_names_and_valid_headers():
    paths = list((ROOT / "relations").rglob("*.sql"))
    header = r"^-- materialize: (table|view|manual|inline|inline, not materialized)$"

    assert sorted(path.stem for path in paths) == RELATIONS
    for path in paths:
        text = path.read_text(encoding="utf-8")
        assert len(re.findall(header, text, re.MULTILINE)) == 1, path
        assert "-- with:" not in text, path


def test_relations_built_on_demand_have_no_dependency_cycle():
    names = [name for name in RELATIONS if sql.get_materialization(name) in ("table", "view")]
    graph = {name: sql.compile_statement(name).inputs for name in names}

    assert set(names) <= set(TopologicalSorter(graph).static_order())


@pytest.mark.parametrize("name", [name for name in STATEMENTS if name.startswith("macros/")])
def test_stored_macro_reads_no_temporary_relation(name):
    assert sql.compile_statement(name).inputs == ()


def test_missing_input_error_names_the_relation_and_its_consumer(session):
    with pytest.raises(LookupError, match="filtered_mentions depends on excluded_posts"):
        session.fetch_frame("filtered_mentions")


def test_changed_parameter_rebuilds_only_the_relations_that_use_it(session):
    session.set_parameters(tag_keys=[1], draw_limit=5)
    session.build_relations("batch", "sample")

    session.set_parameters(tag_keys=[2, 3], draw_limit=5)

    assert list_temporary_tables(session) == {"sample"}
    assert session.fetch_frame("batch")["tag_key"].to_list() == [2, 3]


def test_replaced_table_invalidates_its_transitive_dependents(session):
    session.register_table("tag_tests", pl.DataFrame({"tag_key": [1], "p_value": [0.5]}))
    session.bind_relation("alias", "q_values")
    assert session.fetch_row("alias")["q_value"] == 0.5

    session.register_table("tag_tests", pl.DataFrame({"tag_key": [1], "p_value": [0.25]}))

    assert session.fetch_row("q_values")["q_value"] == 0.25
    with pytest.raises(LookupError, match="alias"):
        session.build_relations("alias")


def test_log_has_each_statement_and_duration_without_bound_values(session, caplog):
    with caplog.at_level(logging.DEBUG, "hashtagdb"):
        session.execute("select $text", text="private value")

    [message] = caplog.messages
    assert re.fullmatch(r"\d+\.\d{3} s\nselect \$text", message)
