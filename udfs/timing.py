"""The timing test: does the order in which users adopted a tag follow the edges among them?

Both parts have closed-form moments, so nothing is shuffled. docs/verdicts.md gives the reasoning.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, gammainc, ndtr
lazy from scipy.sparse import coo_array, csgraph  # slow to import

from hashtagdb.udfs.arrays import (
    Bools,
    Floats,
    Ints,
    find_run_bounds,
    mark_run_starts,
    sum_by_group,
)

# Lags are counted in adoptions, as a share of the tag's own, so they suit fast and slow tags alike.
ORDER_WINDOWS = (0.06, 0.6)

_MINUTE = 60_000_000
QUICK_WINDOW = 5 * _MINUTE
QUICK_BLOCK = 60 * _MINUTE
# Friends share daily rhythms, so small excesses are not evidence however large the tag.
QUICK_MARGIN = 1.25

CLUSTER_GAP = 2 * QUICK_WINDOW
MIN_EXTRA_ORIGINS = 3  # one or two cascades can merge at random
MIN_ORIGIN_DEFICIT = 0.2  # bursts that outlast CLUSTER_GAP fall short of a random order by less


@dataclass(frozen=True)
class Adoptions:
    """Adopters sorted by tag and time, and the links among them, as indexes into that order."""

    tag: Ints
    time: Ints  # microseconds since 1970
    followee: Ints
    follower: Ints
    is_mutual: Bools
    pair: Ints  # shared by the two links of a mutual pair
    tag_count: int

    @classmethod
    def from_links(
        cls, tag_count: int, tag: Ints, time: Ints, followee: Ints, follower: Ints
    ) -> Adoptions:
        """Sort the links deterministically, with the two links of a mutual pair adjacent."""
        early, late = np.minimum(followee, follower), np.maximum(followee, follower)
        packed = np.sort(early << 32 | late << 1 | (follower < followee))
        early, late, is_backward = packed >> 32, packed >> 1 & (2**31 - 1), packed & 1 == 1
        pair = np.cumsum(mark_run_starts(packed >> 1)) - 1
        followee, follower = np.where(is_backward, (late, early), (early, late))
        return cls(tag, time, followee, follower, np.bincount(pair)[pair] > 1, pair, tag_count)

    def sum_by_tag(self, values: Floats | Bools) -> Floats:
        return sum_by_group(self.tag, values, self.tag_count)

    def sum_by_adopter(self, adopter: Ints, values: Floats | Ints | Bools) -> Floats:
        return sum_by_group(adopter, values, len(self.tag))

    @cached_property
    def followee_counts(self) -> Ints:
        """For each link, the number of adopters whom its follower follows."""
        return np.bincount(self.follower)[self.follower]

    @cached_property
    def tag_bounds(self) -> tuple[Ints, Ints]:
        return find_run_bounds(self.tag)

    @cached_property
    def tie_bounds(self) -> tuple[Ints, Ints]:
        return find_run_bounds(self.tag, self.time)

    @cached_property
    def block_bounds(self) -> tuple[Ints, Ints]:
        return find_run_bounds(self.tag, self.time // QUICK_BLOCK)

    @cached_property
    def window_bounds(self) -> tuple[Ints, Ints]:
        """For each adopter, the index range of later adoptions within QUICK_WINDOW."""
        # One ascending time axis for all tags, with every gap capped just above the window.
        gaps = np.minimum(np.diff(self.time, prepend=self.time[:1]), QUICK_WINDOW + 1)
        compressed_time = np.cumsum(np.where(mark_run_starts(self.tag), QUICK_WINDOW + 1, gaps))
        return self.tie_bounds[1], np.searchsorted(
            compressed_time, compressed_time + QUICK_WINDOW, "right"
        )


def compute_p_values(adoptions: Adoptions) -> Floats:
    """Return one p-value per tag: Simes's combination of the order and quick-response tests."""
    order_p_values = [ndtr(-compute_order_z_scores(adoptions, window)) for window in ORDER_WINDOWS]
    ascending = np.sort([*order_p_values, compute_quick_response_p_values(adoptions)], axis=0)
    factors = len(ascending) / np.arange(1, len(ascending) + 1)
    combined: Floats = (ascending * factors[:, None]).min(axis=0)
    return combined


def compute_order_z_scores(adoptions: Adoptions, window: float) -> Floats:
    """Return a z score per tag for followers adopting soon after, rather than before, followees.

    Users who are only active at the same time adopt in either order, so their links cancel.
    """
    followee, follower = adoptions.followee, adoptions.follower
    position, width, null_expectation = _compute_positions(adoptions, window)
    lag = position[follower] - position[followee]
    closeness = np.sign(lag) * np.maximum(1 - np.abs(lag) / width[follower], 0)
    # The weights of each follower's links sum to 1.
    score = closeness - null_expectation[followee] + null_expectation[follower]
    score /= adoptions.followee_counts

    def sum_incident_links(values: Floats) -> Floats:
        return adoptions.sum_by_adopter(followee, values) + adoptions.sum_by_adopter(
            follower, values
        )

    adopter_score, adopter_size = sum_incident_links(score), sum_incident_links(np.abs(score))
    total, size = adoptions.sum_by_tag(adopter_score) / 2, adoptions.sum_by_tag(adopter_size) / 2
    pair_score = np.bincount(adoptions.pair, score)[adoptions.pair]
    independent = adoptions.sum_by_tag(adoptions.sum_by_adopter(follower, score * pair_score))
    # Links that share a user are correlated, so the variance is clustered by user.
    trend = np.divide(total, size, out=np.zeros_like(total), where=size > 0)
    clustered = (
        adoptions.sum_by_tag((adopter_score - trend[adoptions.tag] * adopter_size) ** 2)
        - independent
    )
    variance = np.maximum(independent, clustered)
    return np.divide(total, np.sqrt(variance), out=np.zeros_like(total), where=variance > 1e-18)


def _compute_positions(adoptions: Adoptions, window: float) -> tuple[Ints, Ints, Floats]:
    """Return each adopter's doubled mid-rank, `window` in those units, and a null expectation.

    The null expectation is the adopter's mean closeness to all adopters of the tag. Subtracting it
    prevents active users, who adopt early, from appearing to cause adoptions.
    """
    (tag_first, tag_end), (tie_first, tie_end) = adoptions.tag_bounds, adoptions.tie_bounds
    position, count = tie_first + tie_end, tag_end - tag_first
    width = np.ceil(2 * window * count).astype(np.int64)
    first = np.maximum(np.searchsorted(position, position - width, "right"), tag_first)
    end = np.minimum(np.searchsorted(position, position + width, "left"), tag_end)
    cumulative_position = np.concatenate(([0], np.cumsum(position)))
    later = (width + position) * (end - tie_end) - (
        cumulative_position[end] - cumulative_position[tie_end]
    )
    earlier = (width - position) * (tie_first - first) + (
        cumulative_position[tie_first] - cumulative_position[first]
    )
    return position, width, (later - earlier) / (width * count)


def compute_quick_response_p_values(adoptions: Adoptions) -> Floats:
    """Test whether followers adopt within QUICK_WINDOW of a followee more often than expected.

    The null model permutes adoptions within a QUICK_BLOCK. Unlike the order test, this detects
    spread along mutual edges.
    """
    hit, probability = _find_quick_responses(adoptions, adoptions.followee, adoptions.follower)
    hits, expected = adoptions.sum_by_tag(hit), adoptions.sum_by_tag(probability)
    allowed = probability * QUICK_MARGIN / (1 + (QUICK_MARGIN - 1) * probability)
    variance = np.maximum(adoptions.sum_by_tag(allowed * (1 - allowed)), 1e-9)
    # A Poisson tail, shifted to this mean and variance.
    shifted_hits = hits - adoptions.sum_by_tag(allowed) + variance
    tail: Floats = gammainc(np.maximum(shifted_hits, 0.5), variance)
    p = np.where(shifted_hits > 0.5, tail, 1.0)

    # Reversed one-way edges are a negative control. Excess responses on them indicate a common
    # cause, and the real direction must then also exceed the control.
    one_way = ~adoptions.is_mutual
    upstream = adoptions.follower[one_way], adoptions.followee[one_way]
    control_hit, control_probability = _find_quick_responses(adoptions, *upstream)
    control_hits, control_expected = (
        adoptions.sum_by_tag(control_hit),
        adoptions.sum_by_tag(control_probability),
    )
    is_confounded = (control_hits > control_expected + np.sqrt(control_expected)) & (hits > 0)
    share = expected / np.maximum(expected + control_expected, 1e-9)
    control_p_value: Floats = betainc(np.maximum(hits, 1), control_hits + 1, share)
    p = np.where(is_confounded, np.maximum(p, control_p_value), p)
    return np.where(has_local_bursts(adoptions), 1.0, p)


def has_local_bursts(adoptions: Adoptions) -> Bools:
    """Return, per tag, whether mutual followers who adopted close in time did so in random order.

    Mutual links within CLUSTER_GAP form clusters. An origin is an adopter who precedes all their
    neighbors in the cluster. A cascade has one origin; in a burst, an adopter of degree d is an
    origin with probability 1 / (d + 1).
    """
    lag = adoptions.time[adoptions.follower] - adoptions.time[adoptions.followee]
    close = np.flatnonzero((lag > 0) & (lag <= CLUSTER_GAP) & adoptions.is_mutual)
    ends = np.concatenate((adoptions.followee[close], adoptions.follower[close]))
    nodes, ends, degree = np.unique(ends, return_inverse=True, return_counts=True)
    early, late = np.split(ends, 2)
    earlier_neighbor_count = np.bincount(late, minlength=len(nodes))
    if not (earlier_neighbor_count > 1).any():  # every cluster is a tree with one origin
        return np.zeros(adoptions.tag_count, np.bool_)

    links = coo_array((np.ones(len(close)), (early, late)), (len(nodes),) * 2)
    cluster = csgraph.connected_components(links, directed=False)[1]
    inverse_cluster_size = 1 / np.bincount(cluster)[cluster]
    extra, extra_in_burst = (
        sum_by_group(adoptions.tag[nodes], origins - inverse_cluster_size, adoptions.tag_count)
        for origins in (earlier_neighbor_count == 0, 1 / (degree + 1))
    )
    # Friends who meet by chance, or answer one unseen post, add origins to a cascade too. So in a
    # large tag a smaller deficit counts, if it exceeds two standard deviations.
    margin = np.maximum(MIN_ORIGIN_DEFICIT * extra_in_burst, np.sqrt(2 * np.abs(extra_in_burst)))
    deficit = np.minimum(extra_in_burst / 2, margin)
    return (np.rint(extra) >= MIN_EXTRA_ORIGINS) & (extra > extra_in_burst - deficit)


def _find_quick_responses(adoptions: Adoptions, source: Ints, target: Ints) -> tuple[Bools, Floats]:
    """Return whether each adopter adopted just after a `source`, and the null probability of that.

    The probability is over the adoption times in the adopter's block, excluding those of their
    sources.
    """
    window_first, window_end = adoptions.window_bounds
    block_first, block_end = adoptions.block_bounds

    is_near = (source < block_end[target]) & (window_end[source] > block_first[target])
    packed = np.sort(target[is_near] << 32 | source[is_near])
    target, source = packed >> 32, packed & (2**32 - 1)
    first = np.maximum(window_first[source], block_first[target])
    end = np.minimum(window_end[source], block_end[target])
    # Windows of one target's sources overlap; each keeps only what the one before left over.
    first = np.where(mark_run_starts(target), first, np.maximum(first, np.roll(end, 1)))

    covered = adoptions.sum_by_adopter(target, end - first)
    sources_before = np.searchsorted(packed, target << 32 | np.stack((first, end)))
    sources_covered = adoptions.sum_by_adopter(target, sources_before[1] - sources_before[0])
    sources_in_block = adoptions.sum_by_adopter(target, source >= block_first[target])
    probability = (covered - sources_covered) / (block_end - block_first - sources_in_block)
    return adoptions.sum_by_adopter(target, (first <= target) & (target < end)) > 0, probability
