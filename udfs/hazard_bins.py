"""The bins of the external rate ε(t), and the time at risk in each, for many tags at once."""

import numpy as np

from hashtagdb.udfs.arrays import (
    Bools,
    Floats,
    Ints,
    Runs,
    find_run_bounds,
    mark_run_starts,
    sum_by_group,
)
from hashtagdb.udfs.hazard_statistics import FACTOR_COUNT, INTEREST, Adopters, Model, Statistics

_SPLIT_ROUNDS = 4
_SPLIT_DISTANCE = 1.22  # the 10% point of Kolmogorov's distribution


def pack_times(tag: Ints, tick: Ints, model: Model) -> Ints:
    return tag * (model.tick_count + 1) + np.clip(tick, 0, model.tick_count)


def choose_time_bins(adoptions: Adopters, tag_count: int, model: Model) -> Ints:
    """The sorted starts of the bins of ε(t), as `pack_times` gives them.

    A tag's n adoptions are cut into √n / 1.5 bins of equal size. The silences before the first and
    after the last get bins of their own, and so does a tick that would fill a bin alone. Bins in
    which the rate clearly changes are then split, or the kernel would explain a burst's decay.
    """
    keys = pack_times(adoptions.tag, adoptions.tick, model)
    (tag_first, tag_end), (tie_first, tie_end) = (
        find_run_bounds(adoptions.tag),
        find_run_bounds(keys),
    )
    index, count = np.arange(len(keys)), tag_end - tag_first
    bin_count = np.maximum(np.rint(np.sqrt(count) / 1.5), 1).astype(np.int64)
    quantile = (index - tag_first) * bin_count // count
    fills_bin = (tie_end - tie_first) * bin_count >= count
    is_start = mark_run_starts(adoptions.tag, quantile) | fills_bin
    is_end = (fills_bin | (index == tag_end - 1)) & (adoptions.tick + 1 < model.tick_count)
    period_starts = np.arange(tag_count) * (model.tick_count + 1)
    bin_keys = np.unique(np.concatenate((period_starts, keys[is_start], keys[is_end] + 1)))
    for _ in range(_SPLIT_ROUNDS):
        splits, is_in_split_bin = _find_change_points(keys, bin_keys, model)
        bin_keys, keys = np.union1d(bin_keys, splits), keys[is_in_split_bin]
    return bin_keys


def _find_change_points(keys: Ints, bin_keys: Ints, model: Model) -> tuple[Ints, Bools]:
    """Split each bin whose adoptions fail Kolmogorov and Smirnov's test of a constant rate.

    Returns:
        The starts of the new bins, and whether each of the adoptions `keys` is in a split bin.
    """
    bins, (tie_first, tie_end) = Runs.find(keys, bin_keys), find_run_bounds(keys)
    start, end = _measure_bins(bin_keys, model)
    first, count = bins.repeat(bins.starts), bins.repeat(bins.lengths)
    elapsed = model.count_observed_ticks(keys % (model.tick_count + 1)) - bins.repeat(start)
    length = bins.repeat(np.maximum(end - start, 1))
    deficit = elapsed / length - (tie_first - first) / count
    excess = (tie_end - first) / count - (elapsed + 1) / length
    distance = np.maximum(deficit, excess) * np.sqrt(count)
    largest = bins.repeat(bins.reduce(np.maximum, distance))
    is_split = largest > _SPLIT_DISTANCE
    return (keys + (excess > deficit))[is_split & (distance == largest)], is_split


def _measure_bins(bin_keys: Ints, model: Model) -> tuple[Floats, Floats]:
    """The observed ticks before each bin's start, and before its end."""
    tag, start = np.divmod(bin_keys, model.tick_count + 1)
    end = np.where(np.roll(mark_run_starts(tag), -1), model.tick_count, np.roll(start, -1))
    return model.count_observed_ticks(start), model.count_observed_ticks(end)


def sum_time_at_risk(statistics: Statistics, bin_keys: Ints, model: Model) -> Floats:
    """(bins, FACTOR_COUNT). Integrates each factor's changes over the observed ticks."""
    adopters, interests, strata = (
        statistics.adopters,
        statistics.interest_changes,
        statistics.strata,
    )
    at_start, one = np.zeros_like(adopters.tick), np.ones(len(adopters.tick))
    changes = (
        (strata.tag, np.zeros_like(strata.tag), strata.stratum, strata.user_count),
        (adopters.tag, at_start, adopters.population_stratum, -one),
        (adopters.tag, at_start, adopters.stratum, one),
        (adopters.tag, adopters.tick + 1, adopters.stratum, -one),
        (interests.tag, interests.tick, np.full_like(interests.tag, INTEREST), interests.change),
    )
    tag, tick, factor, change = map(np.concatenate, zip(*changes, strict=True))

    start, end = _measure_bins(bin_keys, model)
    time_bin = np.searchsorted(bin_keys, pack_times(tag, tick, model), "right") - 1
    remaining = end[time_bin] - model.count_observed_ticks(tick)
    within, total = (
        sum_by_group(
            time_bin * FACTOR_COUNT + factor, values, len(bin_keys) * FACTOR_COUNT
        ).reshape(-1, FACTOR_COUNT)
        for values in (change * remaining, change)
    )
    earlier = np.cumsum(total, axis=0) - total
    earlier -= earlier[find_run_bounds(bin_keys // (model.tick_count + 1))[0]]
    return round_sums(np.maximum(within + earlier * (end - start)[:, None], 0))


def round_sums(sums: Floats) -> Floats:
    """Round to seven digits, so that the order of a parallel sum cannot change a fit."""
    return sums.astype(np.float32).astype(np.float64)
