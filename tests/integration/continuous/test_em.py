"""The fit of the continuous-time model, against a literal likelihood and a generic optimizer."""

from bisect import bisect_right
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from scipy.optimize import minimize

import hashtagdb
from hashtagdb.udfs import hazard_arrow, hazard_em, hazard_fit
from hashtagdb.udfs.hazard_data import MIN_ONE_WAY_SHARE
from hashtagdb.udfs.hazard_statistics import FACTOR_COUNT, INTEREST
from tests.integration.continuous.capture import FitCall, capture_fit, find_row_index, get_user_ids
from tests.integration.continuous.datasets import (
    DATASET_OPTIONS,
    TAGS,
    DatasetOptions,
    generate_dataset,
)
from tests.integration.continuous.reference import ReferenceTag, count_lag_followees

OPTIONS = {name: DATASET_OPTIONS[name] for name in ("minutes", "dates")}
# E_j is exact here: the horizon is under four times the outage, and there is no open tail.
OPTIONS["mutual_with_outage"] = DatasetOptions(tick_count=200, outage=range(70, 115))


def compute_log_shares(values):
    return np.log(values / values.sum())


class LiteralObjective:
    """One tag's likelihood, with one row for each user and observed tick at risk."""

    def __init__(self, reference, lag_edges, bin_starts, has_open_tail, pooled_kernel):
        rows = [row for row in reference.iterate_risk_ticks() if row.tick not in reference.outage]
        strata = {user: reference.get_stratum(user, reference.tag) for user in reference.risk_users}
        self.time_bins = np.array([bisect_right(bin_starts, row.tick) - 1 for row in rows])
        self.strata = np.array([strata[row.user] for row in rows])
        self.interests = np.array([row.interest for row in rows])
        self.is_adoption = np.array([row.is_adoption for row in rows])
        self.lag_widths = np.diff(lag_edges, prepend=0)
        self.kernel_prior = hazard_fit.KERNEL_PRIOR_WEIGHT * np.array(pooled_kernel)

        # A tie over a mutual edge has half the weight at an adoption, and the full time at risk.
        self.followees, self.weighted_followees = np.zeros((2, len(rows), len(lag_edges) + 1))
        for index, row in enumerate(rows):
            for age, _ in row.ages:
                self.followees[index, bisect_right(lag_edges, age)] += 1
            for lag_bin, count in count_lag_followees(row.ages, lag_edges).items():
                self.weighted_followees[index, lag_bin] = count
        self.has_open_tail = has_open_tail

        # Equal rows are merged, only so that the optimizer takes less time.
        names = "time_bins", "strata", "interests", "is_adoption", "followees", "weighted_followees"
        table = np.column_stack([getattr(self, name) for name in names])
        _, indexes, self.counts = np.unique(table, axis=0, return_index=True, return_counts=True)
        for name in names:
            setattr(self, name, getattr(self, name)[indexes])

    def compute_log_likelihood(self, rates, factors, lag_hazards):
        external = rates[self.time_bins] * (
            factors[self.strata] + factors[INTEREST] * self.interests
        )
        lag_hazards = np.append(lag_hazards, lag_hazards[-1] * self.has_open_tail)
        adoption_hazards = (external + self.weighted_followees @ lag_hazards)[self.is_adoption]
        total_hazard = self.counts @ (external + self.followees @ lag_hazards)
        log_odds = np.log(-np.expm1(-adoption_hazards)) + adoption_hazards
        return self.counts[self.is_adoption] @ log_odds - total_hazard

    def compute_objective(self, rates, factors, lag_hazards, has_spread):
        """The log-likelihood plus the Dirichlet log-priors of the shapes of ε, g and θ.

        With `has_spread`, each adoption that η is expected to explain costs 1 / √(adoptions).
        """
        interest_count = factors[INTEREST] * self.counts @ (rates[self.time_bins] * self.interests)
        kernel = lag_hazards * self.lag_widths if lag_hazards.any() else self.kernel_prior
        return (
            self.compute_log_likelihood(rates, factors, lag_hazards)
            - has_spread * interest_count / np.sqrt(self.counts @ self.is_adoption)
            + hazard_em.RATE_PRIOR * compute_log_shares(rates).sum()
            + hazard_em.STRATUM_PRIOR * compute_log_shares(factors[np.unique(self.strata)]).sum()
            + self.kernel_prior @ compute_log_shares(kernel)
        )


class Fitted(NamedTuple):
    call: FitCall
    objectives: dict[int, LiteralObjective]  # by row of `call`


@pytest.fixture(scope="module", params=OPTIONS)
def fitted(request):
    dataset = generate_dataset(OPTIONS[request.param], seed=3)
    if request.param == "mutual_with_outage":
        dataset.follows.update({edge[::-1]: None for edge in dataset.follows})
    with hashtagdb.connect() as db:
        dataset.load_into(db)
        call, user_ids = capture_fit(db, min_users=2, since=dataset.since), get_user_ids(db)
    objectives = {}
    for tag in TAGS:
        reference = ReferenceTag(dataset, tag)
        index = find_row_index(call, user_ids, reference)
        objectives[index] = LiteralObjective(
            reference,
            call.model[index].as_py()["lag_edges"],
            [row["tick"] for row in call.fits[index].as_py()["external_rates"]],
            call.statistics[index].as_py()["one_way_share"] >= MIN_ONE_WAY_SHARE,
            call.pooled_kernel[index].as_py(),
        )
    return Fitted(call, objectives)


def get_parameters(fit):
    rates = [row["rate"] for row in fit["external_rates"]]
    return np.array(rates), np.array(fit["factors"]), np.array(fit["lag_hazards"][:-1])


def maximize_objective(objective, bin_count, has_spread):
    """L-BFGS on the logarithms of the parameters, from a start that does not depend on EM."""

    def unpack_parameters(logarithms):
        rates, factors, kernel = np.split(np.exp(logarithms), [bin_count, bin_count + FACTOR_COUNT])
        return rates, factors, kernel / objective.lag_widths

    start = np.repeat([-5.0, 0, -3], [bin_count, FACTOR_COUNT, len(objective.lag_widths)])
    result = minimize(
        lambda logarithms: -objective.compute_objective(*unpack_parameters(logarithms), has_spread),
        start,
        method="L-BFGS-B",
        bounds=[(-25, 5)] * len(start),
        options={"ftol": 1e-13, "maxfun": 100_000},
    )
    return unpack_parameters(result.x)


def refit_rows(call, rows):
    arguments = (column.take(rows) for column in call[:4])
    return hazard_arrow.fit_hazards(*arguments, threads=1, stop=lambda: None).to_pylist()


def keep_pooled_kernel(data, _model, pooled_kernel, *_arguments):
    return np.tile(pooled_kernel, (data.tag_count, 1))


def test_log_likelihood_matches_literal_formula(fitted):
    for index, objective in fitted.objectives.items():
        fit = fitted.call.fits[index].as_py()
        expected = objective.compute_log_likelihood(*get_parameters(fit))
        assert fit["log_likelihood"] == pytest.approx(expected, rel=1e-6)


def test_em_reaches_maximum_of_generic_optimizer(fitted, monkeypatch):
    monkeypatch.setattr(hazard_fit, "shift_kernel", keep_pooled_kernel)
    for (index, objective), has_spread in zip(
        fitted.objectives.items(), (True, False), strict=False
    ):
        call = fitted.call._replace(has_spread=pa.chunked_array([[has_spread] * len(TAGS)]))
        [fit] = refit_rows(call, [index])
        maximum = maximize_objective(objective, len(fit["external_rates"]), has_spread)
        assert fit["converged"]
        assert objective.compute_objective(*get_parameters(fit), has_spread) == pytest.approx(
            objective.compute_objective(*maximum, has_spread), abs=0.01
        )

        # The objective is flat with so few adoptions, so ρ agrees only at a lower tolerance.
        fit_exactly = partial(hazard_em.fit_parameters, tolerance=1e-9)
        with patch.object(hazard_em, "fit_parameters", fit_exactly):
            [exact_fit] = refit_rows(call, [index])
        expected_rho = -np.expm1(-maximum[2] @ objective.lag_widths)
        assert exact_fit["rho"] == pytest.approx(expected_rho, rel=0.005, abs=0.001)


def test_objective_never_decreases_over_iterations(fitted):
    with patch.object(hazard_em, "iterate_em", wraps=hazard_em.iterate_em) as iterate_em:
        refit_rows(fitted.call, list(fitted.objectives))
    data, kernel_prior, _ = iterate_em.call_args.args
    iterates = hazard_em.iterate_em(data, kernel_prior, tolerance=1e-9)
    objectives = [iterate.objective.copy() for iterate in iterates]
    assert len(objectives) > 3
    for earlier, later in pairwise(objectives):
        assert (later >= earlier - 1e-9).all()


def test_tag_has_same_fit_alone_and_among_others(fitted):
    rows = list(range(len(TAGS)))
    assert [refit_rows(fitted.call, [row])[0] for row in rows] == refit_rows(fitted.call, rows)
