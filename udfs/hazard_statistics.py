"""The sufficient statistics of the continuous-time model, as SQL computes them for many tags.

Time is in ticks, the timestamps' resolution. A user is at risk through the tick of their adoption.
"""

from typing import NamedTuple

import numpy as np

from hashtagdb.udfs.arrays import Bools, Floats, Ints

STRATUM_COUNT = 16
INTEREST = STRATUM_COUNT  # the index of η among a tag's factors, after those of the strata
FACTOR_COUNT = STRATUM_COUNT + 1
_SAMPLING_ERROR = 0.4  # the relative error of the correction for a very small sample


class Model(NamedTuple):
    """What all tags share. See sql/relations/continuous/model_settings.sql."""

    lag_edges: list[int]
    outage_edges: list[int]
    tick_count: int
    step_ticks: float
    sample_rate: float

    @property
    def lag_widths(self) -> Ints:
        return np.diff(self.lag_edges, prepend=0)

    @property
    def sampling_allowance(self) -> float:
        """The factor that widens intervals, because the correction for a sample is approximate.

        Unseen posts both hide adopters and make siblings look like causes.
        """
        return 1 + _SAMPLING_ERROR * (1 - self.sample_rate)

    def count_observed_ticks(self, tick: Ints) -> Floats:
        """The ticks before `tick` that are in the period and outside the outages."""
        edges = np.array([0, *self.outage_edges, self.tick_count])
        lengths = np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0)
        counts: Floats = np.interp(tick, edges, np.concatenate(([0], np.cumsum(lengths))))
        return counts


class Adopters(NamedTuple):
    """One element per tag and user at risk who posted it. A negative tick is before the period."""

    tag: Ints
    user_key: Ints
    tick: Ints
    stratum: Ints
    population_stratum: Ints  # where `Strata` counts the user
    interest: Ints
    is_recorded: (
        Bools  # the data names the source, so the user leaves the risk set without an event
    )


class Exposures(NamedTuple):
    """One element per adoption and lag bin with an exposing followee."""

    tag: Ints
    user_key: Ints
    lag_bin: Ints
    followees: Floats


class InterestChanges(NamedTuple):
    tag: Ints
    tick: Ints
    change: Floats


class LagExposures(NamedTuple):
    tag: Ints
    lag_bin: Ints
    observed: Floats
    lifetime: Floats


class Strata(NamedTuple):
    tag: Ints
    stratum: Ints
    user_count: Ints


class Statistics(NamedTuple):
    """The lists of sql/relations/continuous/fit_inputs.sql, flattened."""

    adopters: Adopters
    exposures: Exposures
    interest_changes: InterestChanges
    lag_exposures: LagExposures
    strata: Strata
    one_way_share: Floats
    broadcast_share: Floats  # of the exposures, that come from broadcasters
    broadcast_weight: Floats  # how many other posts one of theirs is worth
