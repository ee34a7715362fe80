"""Metrics that compare a ranking with a ground truth. Each ranges from 0 to 1.

Kim and Seo (2020) use nDCG and precision; He, Zheng and Zeng (2016) use Kendall's tau and edit
distance. The metrics that take `scores` and `relevance` do not depend on the order of tied scores.
"""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import Levenshtein
from scipy.stats import kendalltau

from hashtagdb.errors import HashtagDBError
from hashtagdb.udfs.arrays import Floats


def ndcg(scores: ArrayLike, relevance: ArrayLike, k: int) -> float:
    """Return the normalized discounted cumulative gain of the `k` highest `scores`."""
    gains, ideal_gains = _sort_by_score(scores, relevance)[:k], np.sort(relevance)[::-1][:k]
    discount = 1 / np.log2(np.arange(len(ideal_gains)) + 2)
    return float(gains @ discount / (ideal_gains @ discount))


def precision(scores: ArrayLike, relevance: ArrayLike, k: int) -> float:
    """Return the precision of the `k` highest `scores`, with `k` capped at the relevant count."""
    relevance = np.asarray(relevance)
    ideal_gains = np.sort(relevance[relevance > 0])[::-1][:k]
    return float(_sort_by_score(scores, relevance >= ideal_gains[-1])[: len(ideal_gains)].mean())


def concordance(scores: ArrayLike, relevance: ArrayLike) -> float:
    """Return the share of pairs with unequal `relevance` that `scores` orders correctly.

    A pair with equal scores counts as one half.
    """
    scored_pairs, ordered_pairs = _count_unequal_pairs(scores), _count_unequal_pairs(relevance)
    if not scored_pairs:
        return 0.5
    surplus = kendalltau(scores, relevance).statistic * np.sqrt(scored_pairs / ordered_pairs)
    return float(np.clip((1 + surplus) / 2, 0, 1))


def alignment(scores: ArrayLike, relevance: ArrayLike) -> float:
    """Return 1 − the normalized edit distance between the orders by `scores` and `relevance`.

    Items of equal relevance are interchangeable, and tied scores take their worst order.
    """
    grades = np.unique(relevance, return_inverse=True)[1]
    ranked_grades = grades[np.lexsort((grades, -np.asarray(scores, np.float64)))].tolist()
    return Levenshtein.normalized_similarity(ranked_grades, sorted(ranked_grades, reverse=True))


def kendall_tau_similarity(order: Iterable[Hashable], reference: Iterable[Hashable]) -> float:
    """Return 1 − the share of pairs on which `order` and `reference` disagree."""
    scores, relevance = _convert_to_scores(order, reference)
    return concordance(scores, relevance) if len(scores) > 1 else 1.0


def edit_similarity(order: Iterable[Hashable], reference: Iterable[Hashable]) -> float:
    """Return 1 − the Levenshtein distance between `order` and `reference`, over their length."""
    return alignment(*_convert_to_scores(order, reference))


def _sort_by_score(scores: ArrayLike, values: ArrayLike) -> Floats:
    """Return `values` by descending `scores`. Tied items each get the mean of their values."""
    _, tie, sizes = np.unique(
        -np.asarray(scores, np.float64), return_inverse=True, return_counts=True
    )
    return np.repeat(np.bincount(tie, np.asarray(values, np.float64)) / sizes, sizes)


def _count_unequal_pairs(values: ArrayLike) -> float:
    sizes = np.unique(values, return_counts=True)[1]
    return float(sizes.sum() ** 2 - (sizes**2).sum()) / 2


def _convert_to_scores(
    order: Iterable[Hashable], reference: Iterable[Hashable]
) -> tuple[list[int], list[int]]:
    """Return each item's negated index in `order` and in `reference`, so the first is highest."""
    order, reference = list(order), list(reference)
    counts, reference_counts = Counter(order), Counter(reference)
    for item in (*order, *reference):
        if (counts[item], reference_counts[item]) != (1, 1):
            raise HashtagDBError(
                f"Both orders must hold the same items, once each, but {item!r} comes"
                f" {counts[item]} and {reference_counts[item]} times."
            )
    reference_index = {item: index for index, item in enumerate(reference)}
    return [-index for index in range(len(order))], [-reference_index[item] for item in order]
