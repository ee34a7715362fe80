"""Cascades of reposts with a known truth, and small exports written by hand."""

from functools import cache

import numpy as np
import polars as pl

from hashtagdb.simulation.network import Network
from hashtagdb.simulation.reposts import export_reposts, simulate_reposts
from tests.helpers import get_timestamp

PROBABILITIES = {"slow": 0.05, "fast": 0.09}
_SCHEMA = ["id", "user", "tag", "time", "retweet_id", "followers_count"]


def build_export(*rows):
    """Rows of (post id, user, days after START, parent's id, followers), with the tag x."""
    timed = [(post, user, "x", get_timestamp(days), *rest) for post, user, days, *rest in rows]
    overrides = {"retweet_id": pl.String, "followers_count": pl.Int64}
    return pl.DataFrame(timed, _SCHEMA, schema_overrides=overrides, orient="row")


def build_star(repost_count, author_followers=1000, reposter_followers=50):
    """One original, its reposts in the next hours, and another post ten days later."""
    reposts = [
        (f"r{index}", f"fan{index}", (1 + index) / 500, "p", reposter_followers)
        for index in range(repost_count)
    ]
    return build_export(
        ("p", "author", 0, None, author_followers), *reposts, ("q", "late", 10, None, 0)
    )


@cache
def simulate_cascades():
    """The posts with their true `source` and `root`, and the follows."""
    rng = np.random.default_rng(0)
    network = Network.generate_graph(rng, 6000)
    return simulate_reposts(rng, network, PROBABILITIES), network.list_follows()


def export_cascades(parent="root", has_counts=False):
    return export_reposts(simulate_cascades()[0], parent, has_counts)
