"""Estimate how much more often than expected linked users post together without influence.

A shared schedule or a local event puts a follower's onsets before a source's posts as often as
after them, but influence only puts them after. So the onsets in a control window, which ends at a
post of the source, measure the confounding. docs/influence.md gives the reasoning.
"""

from typing import NamedTuple

import numpy as np

from hashtagdb.udfs.arrays import Bools, Floats, Ints, divide_or_zero, mark_run_starts, sum_by_group


class Links(NamedTuple):
    """One element per link, sorted by source and target."""

    source: Ints
    target: Ints
    is_mutual: Bools

    @classmethod
    def build(cls, source: Ints, target: Ints, user_count: int) -> Links:
        keys = np.sort(source * user_count + target)
        source, target = np.divmod(keys, user_count)
        return cls(source, target, np.isin(keys, target * user_count + source, assume_unique=True))


class ControlWindows(NamedTuple):
    """One element per post: its author, and the share of the tag's onsets in its control window."""

    user: Ints
    share: Floats


class ControlOnsets(NamedTuple):
    """One element per onset of a link's target in a control window, sorted by link and post."""

    link: Ints
    post: Ints


def adjust_probabilities(
    links: Links,
    windows: ControlWindows,
    onsets: ControlOnsets,
    miss_counts: Ints,
    probability: Floats,
    rhythm_ratio: float,
) -> tuple[Floats, float]:
    """Each link's response probability without influence, and its squared relative variation.

    Args:
        miss_counts: Per link, the target's onsets outside the source's response windows.
        probability: Per user, the share of the tag's onsets in their response windows.
        rhythm_ratio: Mutual followers' observed / expected onsets, days before the posts.
    """
    user_count = len(probability)
    control_share = sum_by_group(windows.user, windows.share, user_count)
    other_share = np.maximum(1 - probability - control_share, 0)
    counts, exposures, variances = _sum_controls(links, windows, onsets, miss_counts, user_count)
    # Mantel and Haenszel's weights make count / exposure an odds ratio.
    counts, variances = counts * other_share, variances * other_share

    # One coincidence is no evidence, so it is subtracted. The exposure of one more onset keeps a
    # ratio finite where every onset is near a post.
    ratios = divide_or_zero(counts.sum(axis=1) - 1, exposures.sum(axis=1) + windows.share.mean())
    near_share = (probability + control_share)[links.source]
    mean_share = near_share @ links.is_mutual / max(links.is_mutual.sum(), 1)
    # Convert the rate ratio to an odds ratio, at most doubling it.
    rhythm_odds = rhythm_ratio * (1 - mean_share) / max(1 - rhythm_ratio * mean_share, 0.5)
    # Mutual links give few controls, and their users are at least as alike as those of the others.
    one_way, mutual = np.maximum.accumulate(np.maximum(ratios, [1, rhythm_odds]))
    observed, expected = counts.sum(axis=0), one_way * exposures[0] + mutual * exposures[1]

    # A gamma distribution of the ratio over the sources, by the method of moments.
    weights = 1 / (1 + expected) ** 2
    excess = weights @ ((observed - expected) ** 2 - variances.sum(axis=0))
    dispersion = max(excess / (weights @ expected**2 + 1), 0)
    source_factor = np.maximum((1 + dispersion * observed) / (1 + dispersion * expected), 1)

    ratio = np.where(links.is_mutual, mutual, one_way) * source_factor[links.source]
    adjusted = ratio * probability[links.source] / (1 + (ratio - 1) * near_share)
    # The part of the pooled ratios above 1 has the sampling error of the control count.
    confounded_share = 1 - exposures.sum() / expected.sum() if expected.any() else 0
    return adjusted, float(dispersion + confounded_share**2 / max(expected.sum(), 1))


def _sum_controls(
    links: Links, windows: ControlWindows, onsets: ControlOnsets, miss_counts: Ints, user_count: int
) -> tuple[Floats, Floats, Floats]:
    """The control count, its exposure and its variance, each as [one-way, mutual] × sources.

    Over a mutual link, an earlier onset may have caused the post. So a post's mutual links are
    taken in random order, and only those after the first with an onset in the window are controls.
    The sums are the means over all such orders.
    """
    starts = np.flatnonzero(mark_run_starts(onsets.link, onsets.post))
    link, post = onsets.link[starts], onsets.post[starts]
    sizes, is_mutual = np.diff(starts, append=len(onsets.link)), links.is_mutual[link]
    other_counts = miss_counts - np.bincount(onsets.link, minlength=len(miss_counts))
    group = links.is_mutual * user_count + links.source
    other_totals = sum_by_group(group, other_counts, 2 * user_count).reshape(2, -1)

    cause_counts = sum_by_group(post, is_mutual, len(windows.user))
    cause_totals = sum_by_group(post, other_counts[link] * is_mutual, len(windows.user))
    # The probability of coming after the first, for a link with such an onset and for one without.
    hit_weight = divide_or_zero(cause_counts - 1, cause_counts)
    miss_weight = cause_counts / (cause_counts + 1)
    mutual_totals = (other_totals[1, windows.user] - cause_totals) * miss_weight
    mutual_totals += cause_totals * hit_weight
    exposures = [
        sum_by_group(windows.user, windows.share * totals, user_count)
        for totals in (other_totals[0, windows.user], mutual_totals)
    ]
    weighted = sizes * np.where(is_mutual, hit_weight[post], 1)
    counts, variances = (
        sum_by_group(group[link], values, 2 * user_count).reshape(2, -1)
        for values in (weighted, weighted * sizes)
    )
    return counts, np.array(exposures), variances
