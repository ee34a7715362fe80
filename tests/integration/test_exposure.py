"""τ, IN(v,t) and the cells, on rows worked by hand and against the reference."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hashtagdb
from tests import reference
from tests.helpers import build_follows, build_posts, get_timestamp


@pytest.fixture
def example_database(db):
    """Five days. c follows a and b, d follows a from day 3, and a follows c."""
    db.load(
        build_posts(
            ("a", "Tag", 0.1),
            ("a", "tag", 0.2),
            ("a", "tag", 1.5),
            ("c", "tag", 2.3),
            ("b", "tag", 2.6),
            ("e", "other", 4.5),
        ),
        build_follows(("c", "a"), ("c", "b"), ("d", "a", 2.9), ("a", "c"), ("a", "a"), ("c", "a")),
    )
    return db


def fetch_rows(db, source):
    return sorted(db.sql(f"from {source}").rows())


def test_tau_has_one_row_per_user_and_step(example_database):
    assert fetch_rows(example_database, "tau('#TAG', step := '1d')") == [
        ("a", 1, True),
        ("a", 2, False),
        ("b", 3, True),
        ("c", 3, True),
    ]


def test_exposure_without_lookback_persists_and_counts_followee_once(example_database):
    assert fetch_rows(example_database, "exposure('tag', step := interval 1 day)") == [
        *[("a", t, 1) for t in (3, 4, 5)],
        *[("c", 1, 1), ("c", 2, 1), ("c", 3, 2), ("c", 4, 2), ("c", 5, 2)],
        *[("d", t, 1) for t in (3, 4, 5)],
    ]


def test_exposure_with_lookback_fades(example_database):
    assert fetch_rows(example_database, "exposure('tag', step := '1d', lookback := 2)") == [
        *[("a", 3, 1), ("a", 4, 1)],
        *[("c", 1, 1), ("c", 2, 1), ("c", 3, 2), ("c", 4, 1)],
        ("d", 3, 1),
    ]


def test_later_post_in_same_step_exposes_only_in_paper_mode(example_database):
    step_3 = "cells('tag', step := '1d', lookback := 2, paper := {}) where t = 3"
    # b posts unexposed, e stays silent unexposed, d stays silent under a, and c posts.
    assert fetch_rows(example_database, step_3.format("false")) == [(3, 0, 1, 1), (3, 1, 1, 1)]
    assert fetch_rows(example_database, step_3.format("true")) == [
        (3, 0, 1, 1),
        (3, 1, 0, 1),
        (3, 2, 1, 0),
    ]


def test_posts_before_since_expose_but_are_not_adoptions(example_database):
    period = "step := '1d', since := '2024-03-03'"
    assert fetch_rows(example_database, f"tau('tag', {period})") == [("b", 1, True), ("c", 1, True)]
    assert ("c", 1, 2) in fetch_rows(example_database, f"exposure('tag', {period}, lookback := 2)")


@pytest.mark.parametrize("macro", ["tau", "exposure", "cells"])
def test_lateral_macro_call_reads_only_its_tag(example_database, macro):
    lateral = f"select m.* from tags, {macro}(tag, step := '1d') as m where tags.tag = 'tag'"
    assert sorted(example_database.sql(lateral).rows()) == fetch_rows(
        example_database, f"{macro}('tag', step := '1d')"
    )


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        ("tau('tag', step := 'soon')", "step must be"),
        ("tau('tag', step := 6)", "step must be"),
        ("tau('tag', step := '1 month 2 days')", "step must be"),
        ("exposure('tag', lookback := 0)", "lookback must be"),
        ("exposure('tag', lookback := 1.5)", "lookback must be"),
        ("cells('tag', model := 'sir')", "model must be"),
    ],
)
def test_impossible_arguments_are_named(example_database, call, expected_message):
    with pytest.raises(hashtagdb.HashtagDBError, match=expected_message):
        example_database.sql(f"from {call}")


users = st.integers(0, 6)
quarter_days = st.integers(0, 31).map(lambda quarters: quarters / 4)


@settings(max_examples=25)
@given(
    tagged=st.lists(st.tuples(users, quarter_days), min_size=4, max_size=25),
    edges=st.dictionaries(st.tuples(users, users), st.none() | quarter_days, min_size=5),
    lookback=st.integers(1, 3),
    since=st.sampled_from([0, 2, 2.5]),
    until=st.sampled_from([8, 6, 5.25]),
)
def test_cells_equal_the_reference(tagged, edges, lookback, since, until):
    everything = [(user, at, True) for user, at in tagged] + [(0, 3, True), (9, 0, False)]
    dated = [(*edge, at) for edge, at in edges.items()]
    with hashtagdb.connect() as db:
        db.load(
            build_posts(*[(user, "tag" if has else "other", at) for user, at, has in everything]),
            build_follows(*[edge if edge[2] is not None else edge[:2] for edge in dated]),
        )
        for model, paper in [("ipsi", False), ("ipsi+", True), ("ipsi+", False), ("ipsi+s", False)]:
            cells = db.sql(
                "from cells('tag', model := ?, step := '1d', lookback := ?, paper := ?,"
                " since := ?, until := ?)",
                [model, lookback, paper, get_timestamp(since), get_timestamp(until)],
            )
            got = {(t, k): (posted, silent) for t, k, posted, silent in cells.rows()}
            assert got == reference.count_trials(
                everything, dated, model, lookback, paper, since, until
            )
