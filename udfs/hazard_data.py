"""The statistics of the continuous-time model, arranged as the arrays that EM iterates over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hashtagdb.udfs.arrays import (
    Bools,
    Floats,
    Ints,
    Runs,
    find_indexes,
    mark_run_starts,
    sum_by_group,
)
from hashtagdb.udfs.hazard_bins import choose_time_bins, pack_times, round_sums, sum_time_at_risk
from hashtagdb.udfs.hazard_statistics import (
    FACTOR_COUNT,
    INTEREST,
    STRATUM_COUNT,
    Adopters,
    Exposures,
    LagExposures,
    Model,
    Statistics,
)

# Below this share of one-way edges, old exposures cannot be told from shared interests.
MIN_ONE_WAY_SHARE = 0.1


@dataclass(frozen=True)
class Observations:
    """Adoptions as rows, sorted by tag, and the time at risk that each parameter multiplies.

    Attributes:
        row_bin: Each row's bin of ε(t), as an index into the bins of all tags.
        row_count: How many equal adoptions the row stands for.
        row_exposures: (rows, tags × lag bins). The exposing followees over the bin's width.
        bin_start: The first tick of each bin of ε(t).
        bin_exposure: (bins, FACTOR_COUNT). The user-ticks at risk in each stratum, and Σ m_v.
        lag_exposure: (tags, lag bins). E_j over the bin's width.
        lifetime_exposure: The same for the whole lifetime of the period's posts.
        has_open_tail: Whether a tag's last lag bin also holds the ages beyond the horizon.
    """

    row_tag: Ints
    row_bin: Ints
    row_stratum: Ints
    row_interest: Floats
    row_count: Floats
    row_exposures: csr_array
    bin_tag: Ints
    bin_start: Ints
    bin_exposure: Floats
    lag_exposure: Floats
    lifetime_exposure: Floats
    has_open_tail: Bools
    broadcast_share: Floats
    broadcast_weight: Floats

    @property
    def tag_count(self) -> int:
        return len(self.lag_exposure)

    @cached_property
    def tag_rows(self) -> Runs:
        return Runs.find(self.row_tag, np.arange(self.tag_count))

    @cached_property
    def bin_rows(self) -> Runs:
        return Runs.find(self.row_bin, np.arange(len(self.bin_tag)))

    @cached_property
    def row_factors(self) -> csr_array:
        """(rows, tags × FACTOR_COUNT). Multiplied by the factors, it gives g_s + η m_v."""
        columns = np.column_stack((self.row_stratum, np.full_like(self.row_stratum, INTEREST)))
        values = np.column_stack((np.ones(len(columns)), self.row_interest))
        indices = (columns + FACTOR_COUNT * self.row_tag[:, None]).ravel()
        return csr_array(
            (values.ravel(), indices, np.arange(0, len(indices) + 1, 2)),
            (len(columns), self.tag_count * FACTOR_COUNT),
        )

    @cached_property
    def transposed_factors(self) -> csr_array:
        return self.row_factors.T

    @cached_property
    def row_factor(self) -> Ints:
        return self.row_tag * FACTOR_COUNT + self.row_stratum

    @cached_property
    def transposed_exposures(self) -> csr_array:
        return self.row_exposures.T

    @cached_property
    def first_bins(self) -> Ints:
        return np.flatnonzero(mark_run_starts(self.bin_tag))

    @cached_property
    def bin_counts(self) -> Ints:
        return np.bincount(self.bin_tag)

    @cached_property
    def has_stratum(self) -> Bools:
        """(tags, STRATUM_COUNT). Whether anyone in the stratum is at risk."""
        return self.sum_bins(self.bin_exposure)[:, :STRATUM_COUNT] > 0

    def sum_rows(self, values: Floats) -> Floats:
        return self.tag_rows.reduce(np.add, values)

    def sum_bins(self, values: Floats) -> Floats:
        """Every tag has at least one bin."""
        totals: Floats = np.add.reduceat(values, self.first_bins)
        return totals

    def select_tags(self, is_selected: Bools) -> Observations:
        rows, bins = np.flatnonzero(is_selected[self.row_tag]), is_selected[self.bin_tag]
        new_tag, new_bin = np.cumsum(is_selected) - 1, np.cumsum(bins) - 1
        columns = np.flatnonzero(np.repeat(is_selected, self.lag_exposure.shape[1]))
        return Observations(
            new_tag[self.row_tag[rows]],
            new_bin[self.row_bin[rows]],
            self.row_stratum[rows],
            self.row_interest[rows],
            self.row_count[rows],
            self.row_exposures[rows][:, columns],
            new_tag[self.bin_tag[bins]],
            self.bin_start[bins],
            self.bin_exposure[bins],
            self.lag_exposure[is_selected],
            self.lifetime_exposure[is_selected],
            self.has_open_tail[is_selected],
            self.broadcast_share[is_selected],
            self.broadcast_weight[is_selected],
        )


def build_observations(statistics: Statistics, model: Model) -> Observations:
    tag_count, lag_count = len(statistics.one_way_share), len(model.lag_edges)
    has_open_tail = statistics.one_way_share >= MIN_ONE_WAY_SHARE
    adopters = statistics.adopters
    order = np.argsort(adopters.user_key)
    order = order[np.argsort(pack_times(adopters.tag, adopters.tick, model)[order], kind="stable")]
    adopters = _select_rows(adopters, order)
    adoptions = _select_rows(adopters, (adopters.tick >= 0) & ~adopters.is_recorded)
    bin_keys = choose_time_bins(adoptions, tag_count, model)
    bin_tag, bin_start = np.divmod(bin_keys, model.tick_count + 1)
    time_bins = Runs.find(pack_times(adoptions.tag, adoptions.tick, model), bin_keys)
    time_bin = time_bins.repeat(np.arange(len(bin_keys)))

    exposures = statistics.exposures
    in_reach = (exposures.lag_bin < lag_count) | has_open_tail[exposures.tag]
    exposures = _select_rows(exposures, in_reach)
    lag_bin = np.minimum(exposures.lag_bin, lag_count - 1)
    exposed = find_indexes(
        adoptions.tag << 32 | adoptions.user_key, exposures.tag << 32 | exposures.user_key
    )

    # Adoptions without an exposure differ only in their bin, stratum and interest.
    variant = adoptions.interest * STRATUM_COUNT + adoptions.stratum
    variant[exposed] = (1 << 36) + exposed
    _, first, row = np.unique(time_bin << 37 | variant, return_index=True, return_inverse=True)
    followees = csr_array(
        (exposures.followees, (row[exposed], exposures.tag * lag_count + lag_bin)),
        (len(first), tag_count * lag_count),
    )
    observed, lifetime = (
        tabulate_lags(statistics.lag_exposures, column, has_open_tail, lag_count)
        for column in (statistics.lag_exposures.observed, statistics.lag_exposures.lifetime)
    )
    # Follows are grouped, so the time at risk can fall just short of the adoptions' own ticks.
    observed = np.maximum(observed, followees.sum(axis=0).reshape(observed.shape))
    followees.data /= model.lag_widths[followees.indices % lag_count]

    bin_exposure = sum_time_at_risk(statistics._replace(adopters=adopters), bin_keys, model)
    bin_exposure[:, INTEREST] = np.maximum(
        bin_exposure[:, INTEREST], sum_by_group(time_bin, adoptions.interest, len(bin_keys))
    )
    return Observations(
        adoptions.tag[first],
        time_bin[first],
        adoptions.stratum[first],
        adoptions.interest[first].astype(np.float64),
        np.bincount(row).astype(np.float64),
        followees,
        bin_tag,
        bin_start,
        bin_exposure,
        observed / model.lag_widths,
        np.maximum(lifetime, 0) / model.lag_widths,
        has_open_tail,
        statistics.broadcast_share,
        statistics.broadcast_weight,
    )


def _select_rows[Table: (Adopters, Exposures)](table: Table, rows: Ints | Bools) -> Table:
    return type(table)._make(column[rows] for column in table)


def tabulate_lags(
    rows: LagExposures, values: Floats, has_open_tail: Bools, lag_count: int
) -> Floats:
    """(tags, lag bins). The `values` of `rows`. An open tail adds those beyond the horizon."""
    table = np.zeros((len(has_open_tail), lag_count + 1))
    table[rows.tag, rows.lag_bin] = values
    table[:, -2] += table[:, -1] * has_open_tail
    return round_sums(table[:, :-1])
