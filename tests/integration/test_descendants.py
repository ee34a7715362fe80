"""`influencers.descendants`: the expected adoptions at any depth below a user."""

import numpy as np
import polars as pl
import pytest

from hashtagdb.udfs.descendants import Edges, count_descendants
from tests.helpers import build_posts


def count_from_edges(source, adopter, probability, times):
    """The kernel's result for nodes that adopt at `times`."""
    source, adopter, times = np.asarray(source), np.asarray(adopter), np.asarray(times)
    probability = np.broadcast_to(probability, len(source)).astype(float)
    edges = Edges(source, adopter, probability, times[adopter], adopter)
    return count_descendants(edges, np.bincount(source, probability, len(times)))


@pytest.mark.parametrize("has_ties", [False, True])
def test_kernel_equals_path_sums_of_acyclic_graph(has_ties):
    rng, node_count = np.random.default_rng(0), 60
    matrix = np.triu(rng.random((node_count, node_count)) < 0.1, 1) * rng.random(node_count)
    matrix /= np.maximum(matrix.sum(axis=0), 1)
    times = rng.permutation(node_count)
    matrix = matrix[np.ix_(times, times)]
    expected = np.linalg.inv(np.eye(node_count) - matrix).sum(axis=1) - 1
    source, adopter = np.nonzero(matrix)
    actual = count_from_edges(source, adopter, matrix[source, adopter], times * (not has_ties))
    assert actual == pytest.approx(expected)


def test_kernel_counts_deep_chain_and_wide_star_with_equal_timestamps():
    depth, leaf_count = 3000, 200_000
    nodes = np.random.default_rng(0).permutation(depth + leaf_count)
    source = np.append(nodes[: depth - 1], np.full(leaf_count, nodes[depth - 1]))
    actual = count_from_edges(source, nodes[1:], 1, np.zeros(len(nodes), int))
    assert actual[nodes[:depth]].tolist() == (len(nodes) - 1 - np.arange(depth)).tolist()


def test_kernel_orders_tied_mutual_followers_from_cascade_entry():
    # 4 adopts first. On the next day 2, 0, 3 and 1 adopt, in a line of mutual follows.
    source, adopter = [4, 2, 0, 0, 3, 3, 1], [2, 0, 2, 3, 0, 1, 3]
    actual = count_from_edges(source, adopter, [0.7, 0.5, 0.3, 0.5, 0.5, 1, 0.5], [1, 1, 1, 1, 0])
    assert actual[[4, 2, 0]] == pytest.approx([4, 3, 2])


@pytest.mark.parametrize(
    ("reposts", "expected"),
    [
        pytest.param(
            [("a", 0, None), ("b", 0, "c"), ("c", 0, "a"), ("d", 0, "b"), ("e", 1, "b")],
            {"a": 4, "c": 3, "b": 2, "d": 0, "e": 0},
            id="equal timestamps",
        ),
        pytest.param(
            [("a", 0, "c"), ("b", 1, "a"), ("c", 2, "b"), ("d", 3, "c")],
            {"a": 3, "b": 2, "c": 2, "d": 0},
            id="cycle",
        ),
        pytest.param(
            [("a", 2, None), ("b", 1, "a"), ("c", 0, "b")],
            {"a": 2, "b": 1, "c": 0},
            id="parent later than child",
        ),
        pytest.param(
            [("b", 0, "a"), ("c", 1, "b")],
            {"a": 2, "b": 1, "c": 0},
            id="source without the tag",
        ),
    ],
)
def test_descendants_follow_recorded_parents(db, reposts, expected):
    table = build_posts(*[(user, "x", days) for user, days, _ in reposts], ("a", "other", 0))
    parents = pl.Series([*(parent for _, _, parent in reposts), None])
    db.load(table.with_columns(retweet_user_id=parents))
    rows = db.influencers("x")
    assert dict(rows.select("user_id", "descendants").rows()) == expected
    assert db.sql("from influencers('x')").equals(rows)
    assert db.sql("from latest_influencers").equals(rows)


def test_descendants_equal_backward_pass_over_transmissions(ranked_database):
    edges = ranked_database.sql("from transmissions('spread_fast') order by adopted_at desc")
    children, descendants = {}, {}
    for source, target, probability in edges.select("source", "target", "probability").rows():
        children[source] = children.get(source, 0) + probability
        below = probability * (1 + descendants.get(target, 0))
        descendants[source] = descendants.get(source, 0) + below
    rows = ranked_database.influencers("spread_fast")
    for column, expected in (("influence", children), ("descendants", descendants)):
        assert rows[column].to_list() == pytest.approx(
            [expected.get(user, 0) for user in rows["user_id"]], abs=1e-6
        )
    assert rows["descendants"].max() > rows["influence"].max()


def test_repost_of_unknown_author_credits_nobody(db):
    table = build_posts(("a", "x", 0), ("b", "x", 1)).with_columns(
        id=pl.Series([1, 2]), retweet_id=pl.Series([99, 1])
    )
    db.load(table)
    rows = db.influencers("x").select("user_id", "influence", "descendants").rows()
    assert rows == [("a", 1, 1), ("b", 0, 0)]
