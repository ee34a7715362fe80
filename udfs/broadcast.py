"""The broadcast test: do a few accounts' audiences explain more than half of a tag's adopters?

Each adopter is drawn from a mixture of distributions over users: the followers of each possible
broadcaster, the followers of the other posters, and active users. So a hub that nearly everyone
follows is no evidence, and neither is the hub of a community whose members share an interest.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hashtagdb.udfs.arrays import Bools, Floats, divide_or_zero

MAX_BROADCASTERS = 5
MIN_SHARE = 0.1  # of the adopters, for each broadcaster
MAX_WEIGHT = 1000.0
_ITERATIONS = 100


class Audiences(NamedTuple):
    """One tag's adopters and possible broadcasters.

    Attributes:
        is_reached: (sources, adopters). The adopter follows the source and came soon after it.
        follower_counts: Of each source.
        poster_follower_count: The followers of all who posted the tag, the sources included.
        link_counts: Each adopter's followees who posted the tag.
        activity: Each adopter's probability of being drawn by activity alone.
    """

    is_reached: Bools
    follower_counts: Floats
    poster_follower_count: float
    link_counts: Floats
    activity: Floats


class Broadcast(NamedTuple):
    """`weights` is how many other posts a broadcaster's post is worth, and 0 for other sources."""

    p_value: float
    weights: Floats


def compute_broadcast(audiences: Audiences) -> Broadcast:
    """Choose the broadcasters, and test by likelihood ratio that their share exceeds ½."""
    source_count = len(audiences.follower_counts)
    everyone = np.ones(source_count, np.bool_)
    shares = _fit_mixture(_build_densities(audiences, everyone), 1.0)[0][:-2]
    is_chosen = (shares >= MIN_SHARE) & (np.argsort(np.argsort(-shares)) < MAX_BROADCASTERS)
    weights = np.zeros(source_count)
    if not is_chosen.any():
        return Broadcast(1.0, weights)

    densities = _build_densities(audiences, is_chosen)
    (shares, free), (_, bounded) = (_fit_mixture(densities, limit) for limit in (1.0, 0.5))
    followers = np.maximum(audiences.follower_counts[is_chosen], 1)
    other_followers = max(audiences.poster_follower_count - followers.sum(), 1)
    other_rate = max(shares[-2], 1 / densities.shape[1]) / other_followers
    weights[is_chosen] = np.clip(shares[:-2] / followers / other_rate, 1, MAX_WEIGHT)
    return Broadcast(float(ndtr(-np.sqrt(2 * max(free - bounded, 0)))), weights)


def _build_densities(audiences: Audiences, is_component: Bools) -> Floats:
    """(sources that are components + 2, adopters). The other sources count as other posters."""
    reached = audiences.is_reached[is_component]
    by_source = reached / np.maximum(audiences.follower_counts[is_component], 1)[:, None]
    links = np.maximum(audiences.link_counts - reached.sum(axis=0), 0)
    followers = audiences.poster_follower_count - audiences.follower_counts[is_component].sum()
    return np.vstack((by_source, links / max(followers, 1), audiences.activity))


def _fit_mixture(densities: Floats, max_source_share: float) -> tuple[Floats, float]:
    """The mixture's shares and log-likelihood, by EM. The last two components are not sources."""
    shares = np.full(len(densities), 1 / len(densities))
    for _ in range(_ITERATIONS):
        shares = shares * (densities / (shares @ densities)).mean(axis=1)
        if (source_share := shares[:-2].sum()) > max_source_share:
            shares[:-2] *= max_source_share / source_share
            shares[-2:] = divide_or_zero(shares[-2:], shares[-2:].sum()) * (1 - max_source_share)
    return shares, float(np.log(shares @ densities).sum())
