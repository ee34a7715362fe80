"""Ranking with no follows, on the edges that reposts and replies show."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from tests.helpers import build_follows, build_posts, get_timestamp, rank_dataset


def build_reposts(*rows):
    """Rows of (user, tags, days after START, reposted user)."""
    parents = pl.Series([row[3] for row in rows], dtype=pl.String)
    return build_posts(*[row[:3] for row in rows]).with_columns(parent_user_id=parents)


LOG = build_reposts(
    ("hub", "x", 0, None),
    ("only_x", "x", 1, "hub"),
    ("x_then_y", "x", 1, "hub"),
    ("x_then_y", "x,y", 2, "hub"),
    ("x_then_y", "y", 3, "hub"),
    ("x_then_y", "x", 4, "hub"),
    ("both_at_once", "x", 2, "hub"),
    ("both_at_once", "", 2, "hub"),
    ("reader", "", 1, "hub"),
    ("hub", "y", 5, "hub"),
)


def test_inferred_edge_starts_at_first_interaction_without_tag(db):
    db.load(LOG)
    first_steps = db.sql("select user_id, min(t) from exposure('x') group by all order by all")
    assert first_steps.rows() == [("both_at_once", 3), ("reader", 2), ("x_then_y", 4)]


@pytest.mark.parametrize("model", ["ipsi", "ipsi+s"])
def test_inferred_graph_fit_matches_loaded_follows(db, model):
    edges = build_follows(("both_at_once", "hub", 2), ("reader", "hub", 1), ("x_then_y", "hub", 3))
    options = {"model": model, "min_users": 1, "tags": "x"}
    fitted = ["rho", "epsilon", "log_likelihood"]
    db.load(LOG)
    ranking = db.rank(**options)
    assert_frame_equal(ranking[fitted], rank_dataset(LOG, edges, **options)[fitted])
    assert "4 edges were inferred" in " ".join(db.last_run.notes)
    own = db.sql("select unnest(em_fit(list(c))) from cells('x', model := ?) as c", [model])
    assert_frame_equal(ranking[fitted], own[fitted])


def test_excluded_user_is_not_inferred_as_followee(db):
    db.load(LOG)
    db.rank(model="ipsi", exclude_users="hub")
    assert "0 edges were inferred" in " ".join(db.last_run.notes)


def test_spread_without_reposts_is_found_on_inferred_edges():
    rng = np.random.default_rng(0)
    network = Network.generate_graph(rng, 3000)
    # Most edges show in untagged reposts from before the tags.
    seen = network.list_follows().sample(fraction=0.7, seed=0).rows()
    rows = [(str(fan), "", -rng.uniform(1, 30), str(star)) for fan, star in seen]
    for i in range(3):
        seeds = cascades.sample_adopters(rng, network.activity, rng.uniform(0, 20, 120))
        adopted = cascades.simulate_cascade(rng, network, seeds, 0.07, 0.2)
        rows += [(str(user), f"spread{i}", at, None) for user, at in adopted.items()]
    for i in range(20):  # news, in which half the posts reply to a stranger who posts it later
        crowd = list(
            cascades.sample_adopters(
                rng, network.activity, np.sort(rng.exponential(1, 400))
            ).items()
        )
        for index, (user, at) in enumerate(crowd[:-1]):
            parent = str(crowd[rng.integers(index + 1, len(crowd))][0]) if index % 2 else None
            rows.append((str(user), f"news{i}", at + i, parent))
    replies = build_reposts(*rows).rename({"parent_user_id": "in_reply_to_user_id"})
    ranking = rank_dataset(replies, None, since=get_timestamp(0))
    assert set(ranking.filter(verdict="viral")["tag"]) == {"spread0", "spread1", "spread2"}
