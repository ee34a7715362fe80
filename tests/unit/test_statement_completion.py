"""When the SQL prompt considers a statement complete."""

import pytest

from hashtagdb.engine.user_query import is_complete_statement


@pytest.mark.parametrize(
    "text",
    [
        "select [regexp_extract('a1','[0-9]')];",
        "select '東京'; -- a comment",
        "select $$it's$$;\n",
        "select e'\\'';",
        "select 1; /* a comment */",
        "create trigger syntax error;",
    ],
)
def test_statement_with_final_semicolon_is_complete(text):
    assert is_complete_statement(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "select 'a;",
        'select "a;',
        "select $$a;",
        "select 1 -- ;",
        "select 1; /*;",
        "select 1; 2",
    ],
)
def test_statement_without_final_semicolon_is_incomplete(text):
    assert not is_complete_statement(text)
