"""`spread()`, `em_fit()`, `hashtag()` and the method `sql`."""

import gc
from datetime import timedelta

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import convert_delay_to_seconds


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("model := 'ipsi', step := interval 1 day", {"model": "ipsi", "step": "1d"}),
        ("paper := true, delta := 0.5, top := 3", {"paper": True, "delta": 0.5, "top": 3}),
        ("lookback := 2, last := '20d', seed := 1", {"lookback": 2, "last": "20d", "seed": 1}),
        (
            "since := date '2024-03-04', until := timestamptz '2024-03-25 09:00:00+09'",
            {"since": "2024-03-04", "until": "2024-03-25"},
        ),
        (
            "\"where\" := 'user_id < ''5''', exclude_users := [1, 2]",
            {"where": "user_id < '5'", "exclude_users": ["1", "2"]},
        ),
        (
            "tags := ['#Barely_Used', 'match_day'], min_users := 50",
            {"tags": ["barely_used", "match_day"], "min_users": 50},
        ),
        ("min_users := 1000000", {"min_users": 10**6}),
    ],
)
def test_spread_equals_rank(loaded_file, arguments, options):
    with hashtagdb.connect(loaded_file, read_only=True) as db:  # so each computes its own
        expected = convert_delay_to_seconds(db.rank(**options))
        assert_frame_equal(db.sql(f"from spread({arguments})"), expected, check_exact=True)


def test_spread_joins_to_a_users_own_file(demo_database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "campaigns.csv").write_text("tag,budget\n#Spread_Fast,10\n#unheard_of,20\n")
    joined = demo_database.sql(
        "from 'campaigns.csv' c left join spread() s on s.tag = hashtag(c.tag) order by budget"
    )
    assert joined.select("budget", "verdict").rows() == [(10, "viral"), (20, None)]


def test_spread_works_twice_in_a_query_in_a_new_table_and_with_bound_values(demo_database):
    demo_database.sql(
        "create table both_ways as select tag, a.rho, b.rho as published"
        " from spread(model := 'ipsi+') a join spread(paper := $paper) b using (tag)",
        {"paper": True},
    )
    assert demo_database.sql("select count(*) from both_ways where published > rho").item() >= 5
    assert demo_database.info()["runs"].item() == 2


def test_spread_macro_raises_same_error_as_rank(demo_database):
    with pytest.raises(HashtagDBError) as raised:
        demo_database.sql("from spread(model := 'sir')")
    assert str(raised.value) == "Unknown model 'sir'. Choose continuous, ipsi, ipsi+ or ipsi+s."


@pytest.mark.parametrize("paper", [False, True])
def test_cells_and_em_fit_rebuild_the_ranking(demo_database, paper):
    own = demo_database.sql(
        "select tag, unnest(em_fit(list(c), paper := $paper))"
        " from tags, cells(tag, paper := $paper) as c group by tag order by tag",
        {"paper": paper},
    )
    ranking = demo_database.rank("ipsi+", paper=paper).sort("tag")
    fitted = ["tag", "rho", "rho_high", "epsilon", "log_likelihood"]
    assert_frame_equal(own[fitted], ranking[fitted], rel_tol=1e-6, abs_tol=0)


def test_em_fit_takes_each_rows_own_delta(db):
    fits = db.sql(
        "select em_fit([{t: 1, k: 0, posted: 10, silent: 90}], delta := d).epsilon"
        " from (values (0.5), (0.75)) as deltas (d) order by d"
    )
    assert fits.to_series().to_list() == pytest.approx([0.2, 0.4])


@pytest.mark.parametrize(
    "call",
    [
        "[{t: 1, k: -1, posted: 1, silent: 1}]",
        "[{t: 1, k: 1, posted: null, silent: 1}]",
        "[{t: 1, k: 1, posted: 1, silent: 1}], delta := 1",
    ],
)
def test_em_fit_refuses_impossible_input(db, call):
    with pytest.raises(HashtagDBError, match=r"^em_fit needs"):
        db.sql(f"select em_fit({call})")


def test_user_tables_and_internal_tables_do_not_conflict(demo_database):
    expected = demo_database.rank(seed=1)
    demo_database.sql(
        "create table settings as select 1 as mine; create temp table links as select 2"
    )
    assert demo_database.rank().equals(expected)
    assert demo_database.sql("from settings, links").rows() == [(1, 2)]
    assert len(demo_database.sql("from cells('spread_fast')")) > 0


def test_values_are_bound_and_intervals_come_back_as_durations(db):
    result = db.sql("select ? as text, interval 90 minute as lag", ["'; drop table runs; --"])
    assert result.rows() == [("'; drop table runs; --", timedelta(minutes=90))]


@pytest.mark.parametrize("query", ["selec 1", "from nowhere", "", "select error('boom')"])
def test_bad_sql_is_our_error(db, query):
    with pytest.raises(HashtagDBError):
        db.sql(query)


def test_closing_one_connection_keeps_other_usable(demo_path):
    first, second = hashtagdb.connect(demo_path), hashtagdb.connect(demo_path)
    first.close()
    del first
    gc.collect()
    with second:
        assert len(second.sql("from spread()")) == 10


def test_connection_outlives_database_object(demo_path):
    connection = hashtagdb.connect(demo_path).connection
    gc.collect()
    with connection:
        assert connection.sql("select count(*) from spread()").fetchall() == [(10,)]


def test_export_and_import_need_no_python(demo_database, tmp_path):
    demo_database.rank()
    demo_database.sql(f"export database '{tmp_path / 'dump'}' (format parquet)")
    with duckdb.connect() as plain:
        plain.execute(f"import database '{tmp_path / 'dump'}'")
        assert (
            plain.sql("from latest_spread")
            .pl()
            .equals(convert_delay_to_seconds(demo_database.rank()))
        )
        assert plain.sql("from tau('spread_fast')").pl().select(pl.len()).item() == 327


def test_em_fit_of_no_cells_is_null(demo_database):
    assert demo_database.sql("select em_fit(list(c)) from cells('unheard_of') as c").item() is None


def test_options_may_be_bound_as_text(demo_database):
    bound = demo_database.sql("from spread(top := ?, delta := ?, paper := ?)", ["2", "0.5", "true"])
    assert bound.equals(demo_database.rank(top=2, delta=0.5, paper=True))


def test_macro_reports_empty_period(demo_database):
    with pytest.raises(HashtagDBError, match=r"^The period is empty"):
        demo_database.sql("from tau('spread_fast', since := '2024-03-09', until := '2024-03-02')")


def test_unknown_table_does_not_resolve_to_python_variable(db):
    with pytest.raises(HashtagDBError, match="Table with name query does not exist"):
        db.sql("from query")
    mine = pl.DataFrame({"a": [1]})
    assert db.connection.sql("from mine").pl().equals(mine)
