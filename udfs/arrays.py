"""Array types and the few operations on sorted runs that the kernels share."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def sum_by_group(group: Ints, values: Floats | Ints | Bools, group_count: int) -> Floats:
    """Sum `values` by `group`, in array order, so that rounding is independent of other groups."""
    return np.bincount(group, values, group_count).astype(np.float64, copy=False)


def mark_run_starts(*keys: Ints) -> Bools:
    """Return a mask of the elements whose `keys` differ from those of the previous element."""
    starts = np.zeros(len(keys[0]), dtype=np.bool_)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def iterate_run_slices(*keys: Ints) -> Iterator[slice]:
    """Return one slice for each run of equal `keys`."""
    return starmap(slice, pairwise([*np.flatnonzero(mark_run_starts(*keys)), len(keys[0])]))


def find_run_bounds(*keys: Ints) -> tuple[Ints, Ints]:
    """Return, for each element, the start and exclusive end index of its run of equal `keys`."""
    starts = mark_run_starts(*keys)
    edges = np.append(np.flatnonzero(starts), len(starts))
    run = np.cumsum(starts) - 1
    return edges[run], edges[run + 1]


def concatenate_ranges(starts: Ints, lengths: Ints) -> Ints:
    """The indexes of every range from `starts[i]` with `lengths[i]` elements, in order."""
    offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return offsets + np.arange(len(offsets))


def divide_or_zero(numerator: Floats | Ints, denominator: Floats | Ints) -> Floats:
    """The quotient, or 0 where `denominator` is not positive."""
    quotient = np.zeros(np.broadcast_shapes(numerator.shape, denominator.shape))
    np.divide(numerator, denominator, out=quotient, where=denominator > 0)
    return quotient


def find_indexes(keys: Ints, queries: Ints) -> Ints:
    """The index in the distinct `keys` of each of `queries`, all of which are among them."""
    key_order, query_order = np.argsort(keys), np.argsort(queries, axis=None)
    indexes = np.empty(queries.size, np.int64)
    # Sorted queries are found several times faster.
    indexes[query_order] = key_order[np.searchsorted(keys[key_order], queries.take(query_order))]
    return indexes.reshape(queries.shape)


class Runs(NamedTuple):
    """The groups of a sorted array. A group may be empty."""

    starts: Ints
    lengths: Ints

    @classmethod
    def find(cls, sorted_keys: Ints, lower_bounds: Ints) -> Runs:
        """Group i holds the keys from `lower_bounds[i]` up to the next bound."""
        starts = np.searchsorted(sorted_keys, lower_bounds)
        return cls(starts, np.diff(starts, append=len(sorted_keys)))

    def repeat(self, values: NDArray[Any]) -> NDArray[Any]:
        """Give each element the value of its group."""
        return np.repeat(values, self.lengths)

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        """Reduce the last axis of `values` by group. An empty group gives 0."""
        results, is_filled = np.zeros((*values.shape[:-1], len(self.starts))), self.lengths > 0
        results[..., is_filled] = operation.reduceat(values, self.starts[is_filled], axis=-1)
        return results
