"""PageRank by power iteration."""

import numpy as np

from hashtagdb.udfs.arrays import Floats, Ints, sum_by_group

DAMPING = 0.85
_MAX_ITERATIONS = 200  # the error shrinks by DAMPING each time, to under 1e-14


def compute_pagerank(user_count: int, responder: Ints, author: Ints) -> Floats:
    """Return PageRank on edges from `responder` to `author`. Dangling nodes link to all users."""
    order = np.lexsort((author, responder))
    responder, author = responder[order], author[order]
    share = DAMPING / np.bincount(responder)[responder]
    rank = np.full(user_count, 1 / user_count)
    for _ in range(_MAX_ITERATIONS):
        inflow = sum_by_group(author, rank[responder] * share, user_count)
        rank, previous_rank = inflow + (1 - inflow.sum()) / user_count, rank
        if np.abs(rank - previous_rank).sum() < 1e-14:
            break
    return rank
