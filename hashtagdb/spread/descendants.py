"""The adoptions and descendants attributed to each user."""

import numpy as np
import polars as pl

from hashtagdb.engine.session import Session
lazy from hashtagdb.udfs import descendants  # SciPy is slow to import


def count_batch_descendants(session: Session) -> pl.DataFrame:
    """`tag_key`, `user_key`, `adoptions` and `descendants` of each source in `sources`."""
    credits = session.fetch_frame("credits")
    edges = session.fetch_frame("source_edges")
    keys = [
        (rows["tag_key"].cast(pl.Int64) * 2**32 + rows[column]).to_numpy()
        for rows, column in ((credits, "user_key"), (edges, "source_key"), (edges, "user_key"))
    ]
    nodes, indexes = np.unique(np.concatenate(keys), return_inverse=True)
    credited, source, adopter = np.split(indexes, [len(credits), len(credits) + len(edges)])
    children = np.zeros(len(nodes))
    children[credited] = credits["adoptions"].to_numpy()
    attributes = (edges[name].to_numpy() for name in ("probability", "adopted_us", "tie_breaker"))
    counts = descendants.count_descendants(
        descendants.Edges(source, adopter, *attributes), children
    )
    # Rounded like `adoptions`, so that the order of a sum cannot change a value.
    return credits.select(
        "tag_key", "user_key", "adoptions", descendants=pl.Series(counts[credited]).round(9)
    )
