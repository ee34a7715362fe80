"""The most reposted originals in `explain`, and their text and authors in a report."""

import io
import re

import polars as pl
import pytest
from rich.cells import cell_len

import hashtagdb
from tests.helpers import get_timestamp, run_cli
from tests.integration.test_cli import AT_80_COLUMNS


def build_reposts(*rows):
    """Rows of (post_id, user_id, days after START, text, parent_id, parent_user_id)."""
    columns = ["post_id", "user_id", "posted_at", "text", "parent_id", "parent_user_id"]
    timed_rows = [(*row[:2], get_timestamp(row[2]), *row[3:]) for row in rows]
    return pl.DataFrame(timed_rows, columns, orient="row")


@pytest.fixture(scope="module")
def chain_database():
    with hashtagdb.connect() as db:
        db.load(
            build_reposts(
                ("a", "ann", 0, "First #x", None, None),
                ("a1", "bob", 1, "#x", "a", "ann"),
                ("a2", "cy", 2, "#x", "a1", "bob"),
                ("a3", "di", 3, "#x", "a2", "cy"),
                ("m1", "bob", 2, "#x", "missing", "ed"),
                ("m2", "cy", 3, "#x", "m1", "bob"),
                ("u1", "di", 3, "#x", "orphan", None),
                ("c1", "flo", 1, "#x", "c2", "gus"),
                ("c2", "gus", 1, "#x", "c1", "flo"),
                ("c3", "hal", 2, "#x", "c2", "gus"),
                ("y", "ann", 0, "Another #y", None, None),
                ("y1", "hal", 1, "#y and #x", "y", "ann"),
                ("never", "ida", 1, "Not reposted #x", None, None),
            )
        )
        yield db


def test_originals_count_repost_chains_for_root_and_skip_cycles(chain_database):
    assert chain_database.explain("x").originals.rows() == [
        ("a", "ann", None, get_timestamp(0), 3, "First #x"),
        ("missing", "ed", None, None, 2, None),
        ("orphan", None, None, None, 1, None),
    ]


@pytest.mark.parametrize(
    ("options", "expected_rows"),
    [
        ({"top": 1}, [("a", 3, "First #x")]),
        ({"since": get_timestamp(2.5), "top": 2}, [("a", 1, "First #x"), ("missing", 1, None)]),
        ({"exclude_users": ["ann", "ed"]}, [("orphan", 1, None)]),
        ({"where": "post_id != 'a'", "top": 1}, [("a", 3, None)]),
    ],
)
def test_originals_respect_period_and_filters(chain_database, options, expected_rows):
    originals = chain_database.explain("x", **options).originals
    assert originals["post_id", "reposts", "text"].rows() == expected_rows


def test_explain_escapes_post_text_and_tag(tmp_path):
    text, path = "[red]\x1b[2J\nsecond line #x " + "長" * 60, tmp_path / "study.duckdb"
    with hashtagdb.connect(path) as db:
        db.load(build_reposts(("a", "ann", 0, text, None, None), ("b", "bob", 1, "#x", "a", "ann")))
        db.sql("update _store.tags set tag = ?", ["x\x1b[2j"])
        assert str(db.explain("x\x1b[2j")).startswith(r"#x\x1b[2j  unclear")
    output = run_cli("explain", path, "x\x1b[2j", env=AT_80_COLUMNS, check=True).stdout
    assert r"[red]\x1b[2J second line #x" in output
    assert "\x1b" not in output
    assert max(map(cell_len, output.splitlines())) <= 80
    exported = run_cli("explain", path, "x\x1b[2j", "--part", "originals", "--format", "csv").stdout
    assert pl.read_csv(io.StringIO(exported))["post_id", "text"].rows() == [("a", text)]


@pytest.fixture(scope="module")
def named_database(tmp_path_factory):
    """Every id, handle and post id contains "secret"."""
    text = (
        "<b>Hello</b> @Secret_Handle1, @secret.stranger@secret.example and secret_handle2."
        " 谢谢secret_id3了 https://example.com/secret/1 secret@example.com #x #y"
    )
    reposts = [
        (f"secret_post{i}", f"secret_id{i}", i / 10, "#x #y", "at://secret_id0/1", "secret_id0")
        for i in range(1, 14)
    ]
    posts = build_reposts(("at://secret_id0/1", "secret_id0", 0, text, None, None), *reposts)
    with hashtagdb.connect() as db:
        db.load(posts.with_columns(handle=pl.col("user_id").str.replace("_id", "_handle")))
        yield db


def test_report_includes_post_text_only_on_request(named_database):
    default_html = named_database.report(tags="x").html
    assert "at://secret_id0/1" in default_html
    assert "&lt;b&gt;Hello" not in default_html
    assert "&lt;b&gt;Hello" in named_database.report(tags="x", include_text=True).html


def test_pseudonymized_report_contains_no_id_or_handle(named_database):
    filters = {"where": "user_id != 'secret_id12'", "exclude_users": ["secret_handle13"]}
    report = named_database.report(include_text=True, pseudonymize=True, **filters)
    assert "secret" not in report.html.lower()
    articles = re.findall(r"<article.*?</article>", report.html, re.DOTALL)
    assert len(articles) == 2
    for article in articles:
        users = re.findall(r"<bdi>User (\w+)", article)
        assert users == [*"ABCDE", "A", "A"]  # first users, the spreader, the original's author
        assert re.search(
            r"@User B, @User \w+ and \[name]\. 谢谢\[name]了 \[link] \[link] #x", article
        )
