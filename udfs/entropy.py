"""He, Zheng and Zeng's transfer entropy between all pairs of a tag's users, exactly.

TE(y→x) = H(next of x | history of x) − H(next of x | both histories). Each history state of a user
is a mask over the samples, and an entropy is a sum, over pairs of masks, of a function of two
counts: the shared samples in which the target did not post, and those in which it posted.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy

from hashtagdb.udfs.arrays import Bools, Floats, Ints, sum_by_group

Packed = NDArray[np.uint8]  # one row of bits per mask

# One block of pairs stays in a core's cache.
_SOURCE_BLOCK = 128
_TARGET_BLOCK = 1024
_SERIES_BLOCK = 4096
_MAX_PAIRABLE_CODES = 181  # its square fits 15 bits
_ROUNDING_TOLERANCE = 1e-12  # relative to the total entropy


@dataclass(frozen=True)
class Bins:
    """The period is `slots` slots of `oversample` ticks each. A sample starts at each tick."""

    slots: int
    widths: tuple[int, ...]
    oversample: int

    @property
    def ticks(self) -> int:
        return self.slots * self.oversample

    @property
    def samples(self) -> int:
        """The number of samples whose next slot is entirely inside the period."""
        return self.ticks - self.oversample + 1


@dataclass(frozen=True)
class _Masks:
    """The history states of some series: as sources, and split by `next` as targets."""

    source: Packed
    source_series: Ints
    target: Packed  # the samples without a post, then those with a post
    target_series: Ints


@dataclass(frozen=True)
class _ConditionalEntropy:
    """n × H(next) on the n samples that a source mask shares with each of some target masks.

    Masks are a few runs of samples, so both counts come from differences of running totals. They
    are kept in one integer, the code, which indexes a table.
    """

    table: Floats
    totals: NDArray[np.signedinteger]  # one column per target

    @classmethod
    def from_targets(cls, targets: Packed, bins: Bins) -> Self:
        non_posting, posting = (
            np.unpackbits(half, axis=1, count=bins.samples) for half in np.hsplit(targets, 2)
        )
        non_posting_count = np.arange(int(non_posting.sum(axis=1).max(initial=0)) + 1)[:, None]
        posting_count = np.arange(int(posting.sum(axis=1).max(initial=0)) + 1)
        total = non_posting_count + posting_count
        table = (
            xlogy(total, total)
            - xlogy(non_posting_count, non_posting_count)
            - xlogy(posting_count, posting_count)
        ) / np.log(2)
        code = np.pad(non_posting.astype(np.int32) * len(posting_count) + posting, ((0, 0), (1, 0)))
        code_type = np.int16 if table.size < 2**15 else np.int32
        return cls(table.ravel(), np.ascontiguousarray(code.cumsum(axis=1).T, code_type))

    def pair_targets(self) -> _ConditionalEntropy:
        """Return a table that sums two targets per lookup. An odd count is padded with zeros."""
        totals = np.pad(self.totals, ((0, 0), (0, self.totals.shape[1] % 2)))
        codes = totals[:, ::2] * len(self.table) + totals[:, 1::2]
        return _ConditionalEntropy(np.add.outer(self.table, self.table).ravel(), codes)

    def condition_on(self, source_edges: csr_array) -> Floats:
        # The codes are in range; "wrap" is only faster.
        values: Floats = self.table.take(source_edges @ self.totals, mode="wrap")
        return values


def compute_total_entropies(
    user: Ints, tick: Ints, bins: Bins, threads: int, stop_if_cancelled: Callable[[], None]
) -> Floats:
    """Return each user's TE to all others, summed, in bits. `user` is numbered densely from 0.

    Equal series and equal masks are evaluated once. TE(x→x) is 0, so the sum can include it.
    """
    series, series_of_user, users_per_series = _find_distinct_rows(_build_series(user, tick, bins))
    masks = _build_masks(series, bins)
    sources, source_index, _ = _find_distinct_rows(masks.source)
    targets, target_index, _ = _find_distinct_rows(masks.target)
    weight = sum_by_group(target_index, users_per_series[masks.target_series], len(targets))
    # The first source is constant, so it gives the entropy without a source.
    edges = _build_run_edges(
        np.vstack((_pack_bits(np.ones((1, bins.samples), np.bool_)), sources)), bins
    )
    blocks = [
        edges[start : start + _SOURCE_BLOCK] for start in range(0, len(sources) + 1, _SOURCE_BLOCK)
    ]

    def sum_conditional_entropies(indexes: Ints) -> Floats:
        entropy, weights, sums = (
            _ConditionalEntropy.from_targets(targets[indexes], bins),
            weight[indexes],
            [],
        )
        if len(entropy.table) <= _MAX_PAIRABLE_CODES and (weights == 1).all():
            entropy, weights = entropy.pair_targets(), weights[::2]
        for block in blocks:
            stop_if_cancelled()
            sums.append(entropy.condition_on(block) @ weights)
        return np.concatenate(sums)

    with ThreadPoolExecutor(threads) as pool:
        chunks = pool.map(sum_conditional_entropies, _split_targets(targets, weight))
        conditional_entropies = sum(chunks, np.zeros(len(sources) + 1))
    gain = conditional_entropies[0] - sum_by_group(
        masks.source_series, conditional_entropies[1:][source_index], len(series)
    )
    bits: Floats = (
        np.where(gain > _ROUNDING_TOLERANCE * conditional_entropies[0], gain, 0) / bins.samples
    )
    return bits[series_of_user]


def find_strongest_pairs(
    user: Ints, tick: Ints, bins: Bins, top: int, stop_if_cancelled: Callable[[], None]
) -> tuple[Ints, Ints, Floats]:
    """Return the source, target and bits of the `top` pairs with positive TE, largest first."""
    chunks = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    candidate_count, min_bits = 0, np.finfo(np.float64).tiny

    def select_strongest() -> tuple[Ints, Ints, Floats]:
        source, target, bits = map(np.concatenate, zip(*chunks, strict=True))
        indexes = np.lexsort((target, source, -bits))[:top]
        return source[indexes], target[indexes], bits[indexes]

    for first_source, first_target, block in _iterate_pair_blocks(user, tick, bins):
        stop_if_cancelled()
        source, target = np.nonzero(block >= min_bits)
        chunks.append((first_source + source, first_target + target, block[source, target]))
        if (candidate_count := candidate_count + len(source)) > 2 * top:
            chunks, candidate_count = [select_strongest()], top
            min_bits = chunks[0][2][-1]
    return select_strongest()


def _iterate_pair_blocks(user: Ints, tick: Ints, bins: Bins) -> Iterator[tuple[int, int, Floats]]:
    """Yield the TE of all ordered pairs, as (first source, first target, sources × targets)."""
    series = _build_series(user, tick, bins)
    constant_source = _build_run_edges(_pack_bits(np.ones((1, bins.samples), np.bool_)), bins)
    sources = []
    for first in range(0, len(series), _SOURCE_BLOCK):
        masks = _build_masks(block := series[first : first + _SOURCE_BLOCK], bins)
        sources.append(
            (
                first,
                _build_run_edges(masks.source, bins),
                _build_sum_matrix(masks.source_series, len(block)),
            )
        )
    for first_target in range(0, len(series), _TARGET_BLOCK):
        masks = _build_masks(block := series[first_target : first_target + _TARGET_BLOCK], bins)
        entropy = _ConditionalEntropy.from_targets(masks.target, bins)
        by_target = _build_sum_matrix(masks.target_series, len(block))
        baseline_entropy = entropy.condition_on(constant_source) @ by_target.T
        for first_source, edges, by_source in sources:
            gain = baseline_entropy - by_source @ entropy.condition_on(edges) @ by_target.T
            yield (
                first_source,
                first_target,
                np.where(gain > _ROUNDING_TOLERANCE * baseline_entropy, gain, 0) / bins.samples,
            )


def _build_series(user: Ints, tick: Ints, bins: Bins) -> Packed:
    """Return one row per user, with a bit set for each tick in which the user posted."""
    series = np.zeros((user.max() + 1, (bins.ticks + 7) // 8), dtype=np.uint8)
    np.bitwise_or.at(series, (user, tick >> 3), (128 >> (tick & 7)).astype(np.uint8))
    return series


def _build_masks(series: Packed, bins: Bins) -> _Masks:
    """Return the history states of `series`, without those that contribute no entropy.

    Those are source masks of one sample, and target masks in which `next` is constant.
    """
    sample_index = np.arange(bins.samples)
    # The ticks that bound `next` and then each bin of history. No posts precede the period.
    tick_offsets = np.cumsum((-1, 1, *bins.widths)) * bins.oversample
    bounds = np.maximum(sample_index - tick_offsets[:, None], 0)
    chunks = []
    for first in range(0, len(series), _SERIES_BLOCK):
        posted = np.unpackbits(series[first : first + _SERIES_BLOCK], axis=1, count=bins.ticks)
        before = np.pad(posted, ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int16)[:, bounds]
        bits = before[:, :-1] > before[:, 1:]
        posts_next = _pack_bits(bits[:, 0])
        state = np.packbits(bits[:, 1:], axis=1, bitorder="little")[:, 0]
        for value in np.flatnonzero(np.bincount(state.ravel())):
            mask = _pack_bits(state == value)
            non_posting, posting = mask & ~posts_next, mask & posts_next
            sources = np.flatnonzero(np.bitwise_count(mask).sum(axis=1) > 1)
            targets = np.flatnonzero(non_posting.any(axis=1) & posting.any(axis=1))
            target_masks = np.hstack((non_posting, posting))[targets]
            chunks.append((mask[sources], first + sources, target_masks, first + targets))
    return _Masks(*map(np.concatenate, zip(*chunks, strict=True)))


def _split_targets(targets: Packed, weight: Floats) -> Iterator[Ints]:
    """Yield blocks of indexes into `targets`. Pairable targets are grouped by their post count."""
    non_posting, posting = (
        np.bitwise_count(half).sum(axis=1, dtype=int) for half in np.hsplit(targets, 2)
    )
    kind = np.where(
        ((non_posting + 1) * (posting + 1) <= _MAX_PAIRABLE_CODES) & (weight == 1), posting, 0
    )
    kind[np.bincount(kind)[kind] < _TARGET_BLOCK // 4] = 0  # too few for a separate block
    for each in np.unique(kind):
        indexes = np.flatnonzero(kind == each)
        yield from np.array_split(indexes, ceil(len(indexes) / _TARGET_BLOCK / (2 if each else 1)))


def _build_run_edges(masks: Packed, bins: Bins) -> csr_array:
    """Return each of `masks` as a row with −1 at the start of each run and +1 after its end."""
    bits = np.unpackbits(masks, axis=1, count=bins.samples).view(np.int8)
    return csr_array(-np.diff(np.pad(bits, ((0, 0), (1, 1)))), dtype=np.int16)


def _build_sum_matrix(group: Ints, group_count: int) -> csr_array:
    """Return the sparse matrix that sums rows by `group`."""
    rows = np.arange(len(group))
    return csr_array((np.ones(len(group)), (group, rows)), shape=(group_count, len(group)))


def _pack_bits(masks: Bools) -> Packed:
    return np.packbits(masks, axis=1)


def _find_distinct_rows(rows: Packed) -> tuple[Packed, Ints, Ints]:
    """Return the sorted distinct `rows`, the index of each row among them, and their counts."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel()
    _, first, inverse_index, counts = np.unique(as_bytes, True, True, True)
    return rows[first], inverse_index, counts
