"""The demo scenario as two tables, for tests that load it."""

import numpy as np
import polars as pl

from hashtagdb.simulation import cascades, demo_scenario
from hashtagdb.simulation.network import Network


def generate_demo_dataset(
    seed: int = 0, first_posts_only: bool = False
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Posts and follows for 6,000 users."""
    rng = np.random.default_rng(seed)
    network = Network.generate_graph(rng, demo_scenario.USER_COUNT)
    tags = demo_scenario.simulate_demo_tags(rng, network, first_posts_only)
    return cascades.build_posts(
        {name: tag.posts for name, tag in tags.items()}
    ), network.list_follows()
