"""How explanations and reports present reposts on and off the follow graph."""

import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError, charts
from hashtagdb.spread import formatting
from tests.helpers import build_follows, run_cli
from tests.integration.test_cli import AT_80_COLUMNS
from tests.integration.test_explain import IDLE
from tests.integration.test_originals import build_reposts

POSTS = build_reposts(
    ("a", "ann", 0, "#x", None, None),
    ("b", "bob", 0.1, "#x", "a", "ann"),
    ("c", "cy", 0.2, "#x", "a", "ann"),
    ("u", "una", 0.3, "#x", "missing", None),
    *[(f"s{i}", f"stranger{i}", 0.4 + i / 10, "#x", "a", "ann") for i in range(8)],
    ("z", "zed", 2, "#rare", None, None),
)
FOLLOWS = build_follows(("bob", "ann"), ("cy", "bob"), *IDLE)


@pytest.fixture(scope="module")
def graph_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("reposts") / "study.duckdb"
    with hashtagdb.connect(path) as db:
        db.load(POSTS, FOLLOWS)
    return path


def test_timelines_separate_followees_reposts_and_external_adoptions(graph_path):
    expected_counts = {"followees": 2, "other reposts": 9, "external": 1}
    output = run_cli("explain", graph_path, "x", env=AT_80_COLUMNS, check=True).stdout
    for label, count in expected_counts.items():
        assert f"\n{label:13}  {count}  " in output
    with hashtagdb.connect(graph_path) as db:
        explained = db.explain("x")
    bars = pl.DataFrame(charts.timeline(explained).data)
    assert dict(bars.group_by("origin").agg(pl.sum("adoptions")).rows()) == expected_counts
    assert (bars["high"] - bars["low"]).to_list() == bars["adoptions"].to_list()
    assert explained.exposure.is_empty()


def test_unranked_tag_shows_no_network_count(graph_path):
    output = run_cli("explain", graph_path, "rare", check=True).stdout
    timeline = output.partition("Adoptions over time\n")[2].partition("\n\n")[0].splitlines()
    assert len(timeline) == 2  # one series and the time axis
    assert timeline[0].startswith("no known source  1")


def test_transmission_views_handle_chains_and_unknown_sources(graph_path):
    output = run_cli("transmissions", graph_path, "x", check=True).stdout
    rows = [line.split()[2:] for line in output.splitlines()]
    assert ["unknown", "una", "1.000", "repost"] in rows
    assert ["bob", "cy", "1.000", "repost_chain"] in rows
    assert "repost_chain  inferred" in output
    with hashtagdb.connect(graph_path) as db:
        edges = db.transmissions("x", gephi=True)
    assert len(edges) == 10
    assert ("bob", "cy", "repost_chain") in edges["Source", "Target", "Basis"].rows()


def test_report_without_follows_or_counts_omits_rho_followers_and_exposure(db):
    db.load(POSTS)
    report = db.report()
    assert {*report.charts} & {"spread_map", "popularity", "x/exposure"} == set()
    assert "<button>Reposts</button>" in report.html
    assert not any(text in report.html for text in ("<button>ρ", "<dt>ρ", "<th>Followers"))
    with pytest.raises(HashtagDBError, match="no exposure curve"):
        charts.exposure(db.explain("x"))


def test_empty_exposure_table_has_schema_of_filled_one(db, ranked_database):
    db.load(POSTS)
    assert db.explain("x").exposure.schema == ranked_database.explain("spread_fast").exposure.schema


def test_share_distinguishes_almost_all_from_all():
    shares = [0, 0.001, 0.99, 360 / 361, 1 - 1e-15, 1]
    assert [*map(formatting.format_share, shares)] == ["0%", "<1%", "99%", ">99%", "100%", "100%"]
