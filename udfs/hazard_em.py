"""Accelerated EM for the continuous-time model, for many tags at once.

A user's hazard is ε(t) · (g_s + η · m_v) + Σ_j θ_j · (followees in lag bin j). An adoption in a
tick with hazard λ has the probability 1 − exp(−λ), which is exact for coarse timestamps too.
Dirichlet priors shrink the shapes of θ, ε and g, and leave their totals free.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hashtagdb.udfs.arrays import Bools, Floats, Ints, divide_or_zero
from hashtagdb.udfs.hazard_data import Observations
from hashtagdb.udfs.hazard_statistics import FACTOR_COUNT, INTEREST, STRATUM_COUNT

MAX_ITERATIONS = 200
TOLERANCE = 1e-3  # the gain in the objective below which an iteration has converged

# Pseudo-counts, in adoptions, that draw each ε and each g towards their mean.
RATE_PRIOR = 1.5
STRATUM_PRIOR = 0.5

_MIN_VALUE = 1e-150


class Parameters(NamedTuple):
    rates: Floats  # (bins,) ε per tick
    factors: Floats  # (tags, FACTOR_COUNT) g for each stratum, and then η
    kernel: Floats  # (tags, lag bins) θ_j times the bin's width


class Hazards(NamedTuple):
    """One element per row of the observations, per tick."""

    rate: Floats
    external: Floats
    network: Floats
    total: Floats
    probability: Floats


class Iterate(NamedTuple):
    parameters: Parameters
    objective: Floats
    iterations: Ints
    converged: Bools


def fit_parameters(
    data: Observations,
    kernel_prior: Floats,
    tolerance: float = TOLERANCE,
    stop_if_cancelled: Callable[[], None] = lambda: None,
) -> Iterate:
    """Iterate until every tag has converged. `kernel_prior` is (tags, lag bins), in adoptions."""
    for iterate in iterate_em(data, kernel_prior, tolerance):  # noqa: B007
        stop_if_cancelled()
    return iterate


def iterate_em(
    data: Observations, kernel_prior: Floats, tolerance: float = TOLERANCE
) -> Iterator[Iterate]:
    """Yield the state of all tags after each iteration. The arrays are updated in place.

    An iteration is a Newton step in the scales of the hazard's three terms, and then Varadhan and
    Roland's SQUAREM: two EM steps, an extrapolation along them, and a third. A tag refuses a Newton
    step or an extrapolation that would lower its objective. Converged tags leave the arrays.
    """
    current = _initialize_parameters(data, kernel_prior)
    state = Iterate(
        Parameters(*(values.copy() for values in current)),
        np.full(data.tag_count, -np.inf),
        np.zeros(data.tag_count, np.int64),
        np.zeros(data.tag_count, np.bool_),
    )
    tags, bins = np.arange(data.tag_count), np.arange(len(data.bin_tag))
    max_stretch = np.full(data.tag_count, 4.0)
    for iteration in range(MAX_ITERATIONS + 1):
        hazards = compute_hazards(data, current)
        objective = _compute_objective(data, current, hazards, kernel_prior)
        is_active = ~state.converged[tags]
        active, finished = tags[is_active], select_tags(data, current, is_active)
        state.converged[active] = objective[is_active] - state.objective[active] < tolerance
        state.objective[active], state.iterations[active] = objective[is_active], iteration
        state.parameters.rates[bins[is_active[data.bin_tag]]] = finished.rates
        state.parameters.factors[active] = finished.factors
        state.parameters.kernel[active] = finished.kernel
        yield state
        if state.converged.all():
            return

        is_active = ~state.converged[tags]
        if np.average(is_active, weights=data.tag_rows.lengths + FACTOR_COUNT) < 0.6:
            current, bins = select_tags(data, current, is_active), bins[is_active[data.bin_tag]]
            tags, objective = tags[is_active], objective[is_active]
            max_stretch, kernel_prior = max_stretch[is_active], kernel_prior[is_active]
            data = data.select_tags(is_active)
            hazards = compute_hazards(data, current)

        start = _rescale_terms(data, current, hazards)
        hazards = compute_hazards(data, start)
        scaled_objective = _compute_objective(data, start, hazards, kernel_prior)
        if not (is_accepted := scaled_objective >= objective).all():
            start = _choose_parameters(data, is_accepted, start, current)
            hazards = compute_hazards(data, start)
        first = step_em(data, start, hazards, kernel_prior)
        second = step_em(data, first, compute_hazards(data, first), kernel_prior)
        trial, stretch = _extrapolate_steps(data, start, first, second, max_stretch)
        hazards = compute_hazards(data, trial)
        trial_objective = _compute_objective(data, trial, hazards, kernel_prior)
        is_accepted = trial_objective >= np.fmax(objective, scaled_objective)
        third = step_em(data, trial, hazards, kernel_prior)
        current = _choose_parameters(data, is_accepted, third, second)
        grown = np.where(stretch < max_stretch, max_stretch, 4 * max_stretch)
        max_stretch = np.where(is_accepted, grown, np.maximum(stretch / 4, 1))


def compute_hazards(data: Observations, parameters: Parameters) -> Hazards:
    rate = data.bin_rows.repeat(parameters.rates)
    external = rate * (data.row_factors @ parameters.factors.ravel())
    network = data.row_exposures @ parameters.kernel.ravel()
    total = np.maximum(external + network, _MIN_VALUE)
    return Hazards(rate, external, network, total, -np.expm1(-total))


def compute_log_likelihood(data: Observations, parameters: Parameters, hazards: Hazards) -> Floats:
    adopted = data.sum_rows(data.row_count * (np.log(hazards.probability) + hazards.total))
    network = np.vecdot(parameters.kernel, data.lag_exposure)
    log_likelihood: Floats = adopted - count_external_events(data, parameters) - network
    return log_likelihood


def count_external_events(data: Observations, parameters: Parameters) -> Floats:
    """The external hazard, summed over each tag's time at risk."""
    return data.sum_bins(parameters.rates * _weigh_bins(data, parameters.factors))


def step_em(
    data: Observations, parameters: Parameters, hazards: Hazards, kernel_prior: Floats
) -> Parameters:
    """Split each adoption among the terms of its hazard, and then update θ, ε and g in turn."""
    rates, factors, kernel = parameters
    weight = data.row_count / hazards.probability
    lag_counts = kernel * (data.transposed_exposures @ weight).reshape(kernel.shape)
    factor_counts = factors * (data.transposed_factors @ (weight * hazards.rate)).reshape(
        factors.shape
    )

    total, prior_weight = (each.sum(axis=1, keepdims=True) for each in (kernel, kernel_prior))
    kernel = total * (lag_counts + kernel_prior) / (total * data.lag_exposure + prior_weight)
    # The prior is indifferent to H, so H has an exact update.
    kernel *= divide_or_zero(lag_counts.sum(axis=1), np.vecdot(kernel, data.lag_exposure))[:, None]

    rates = update_rates(data, parameters, hazards)

    exposure = data.sum_bins(rates[:, None] * data.bin_exposure)
    prior = STRATUM_PRIOR * data.has_stratum
    mean_factor = divide_or_zero(factors[:, :INTEREST].sum(axis=1), data.has_stratum.sum(axis=1))
    factor_counts[:, :INTEREST] += prior
    exposure[:, :INTEREST] += divide_or_zero(prior, mean_factor[:, None])
    return Parameters(rates, divide_or_zero(factor_counts, exposure), kernel)


def update_rates(data: Observations, parameters: Parameters, hazards: Hazards) -> Floats:
    """The M step for ε(t)."""
    rates, factors, _ = parameters
    counts = data.bin_rows.reduce(np.add, data.row_count / hazards.probability * hazards.external)
    mean_rate = (data.sum_bins(rates) / data.bin_counts)[data.bin_tag]
    exposure = _weigh_bins(data, factors) + RATE_PRIOR / mean_rate
    return np.maximum((counts + RATE_PRIOR) / exposure, _MIN_VALUE)


def initialize_rates(data: Observations, factors: Floats) -> Floats:
    """The ε(t) that explains half of the adoptions."""
    counts = data.bin_rows.reduce(np.add, data.row_count)
    return (counts + RATE_PRIOR) / 2 / np.maximum(_weigh_bins(data, factors), 1)


def _initialize_parameters(data: Observations, kernel_prior: Floats) -> Parameters:
    """Give each term about as many adoptions as it could explain, halved."""
    factors = np.zeros((data.tag_count, FACTOR_COUNT))
    factors[:, :STRATUM_COUNT] = data.has_stratum
    exposure = data.sum_bins(data.bin_exposure)
    has_interest = data.sum_rows(data.row_interest) > 0
    factors[:, INTEREST] = divide_or_zero(
        0.3 * exposure[:, :INTEREST].sum(axis=1) * has_interest, exposure[:, INTEREST]
    )
    exposed = data.sum_rows(data.row_count * (np.diff(data.row_exposures.indptr) > 0))
    scale = divide_or_zero(exposed / 2, (data.lag_exposure * kernel_prior).sum(axis=1))
    return Parameters(initialize_rates(data, factors), factors, scale[:, None] * kernel_prior)


def _compute_objective(
    data: Observations, parameters: Parameters, hazards: Hazards, kernel_prior: Floats
) -> Floats:
    """The log-likelihood plus the log-priors of the three shapes."""
    rates, factors, kernel = parameters
    rate_shares = rates / data.sum_bins(rates)[data.bin_tag]
    objective: Floats = (
        compute_log_likelihood(data, parameters, hazards)
        + RATE_PRIOR * data.sum_bins(np.log(rate_shares))
        + STRATUM_PRIOR * (_log_shares(factors[:, :INTEREST]) * data.has_stratum).sum(axis=1)
        + (kernel_prior * _log_shares(kernel)).sum(axis=1)
    )
    return objective


def _log_shares(values: Floats) -> Floats:
    values = np.maximum(values, _MIN_VALUE)
    return np.log(values / values.sum(axis=1, keepdims=True))


def _rescale_terms(data: Observations, parameters: Parameters, hazards: Hazards) -> Parameters:
    """One Newton step in the scales of g, η and θ, along which EM is slowest."""
    rates, factors, kernel = parameters
    interest = hazards.rate * data.tag_rows.repeat(factors[:, INTEREST]) * data.row_interest
    terms = np.array([hazards.external - interest, interest, hazards.network]) / hazards.probability
    external = factors * data.sum_bins(rates[:, None] * data.bin_exposure)
    network = np.vecdot(kernel, data.lag_exposure)
    expected = np.array([external[:, :INTEREST].sum(axis=1), external[:, INTEREST], network])
    gradient = (data.sum_rows(data.row_count * terms) - expected).T
    weighted = terms * (data.row_count * (1 - hazards.probability))
    hessian = np.array([data.sum_rows(weighted * term) for term in terms]).T
    # The damping lets a term fall towards zero, but not below it.
    damping = np.maximum(-gradient, gradient / 10) + 1e-9 * (1 + hessian.diagonal(0, 1, 2))
    step = np.linalg.solve(hessian + damping[:, None] * np.eye(3), gradient[:, :, None])[:, :, 0]
    scale = np.clip(1 + step, 0.05, 10)
    return Parameters(rates, factors * scale[:, [0] * STRATUM_COUNT + [1]], kernel * scale[:, 2:])


def _extrapolate_steps(
    data: Observations, start: Parameters, first: Parameters, second: Parameters, limit: Floats
) -> tuple[Parameters, Floats]:
    """SQUAREM's step on the square roots of the parameters, which cannot leave their range."""
    exposures = (
        _weigh_bins(data, first.factors),
        data.sum_bins(first.rates[:, None] * data.bin_exposure),
        data.lag_exposure,
    )
    roots = [np.sqrt(values) for values in start]
    slopes = [np.sqrt(values) - root for values, root in zip(first, roots, strict=True)]
    bends = [
        np.sqrt(x) - root - 2 * slope for x, root, slope in zip(second, roots, slopes, strict=True)
    ]

    def compute_norm(vectors: list[Floats]) -> Floats:
        rates, factors, kernel = (x * x * each for x, each in zip(vectors, exposures, strict=True))
        return np.sqrt(data.sum_bins(rates) + factors.sum(axis=1) + kernel.sum(axis=1))

    stretch = np.clip(divide_or_zero(compute_norm(slopes), compute_norm(bends)), 1, limit)
    rates, factors, kernel = (
        (root + 2 * length * slope + length * length * bend) ** 2
        for root, slope, bend, length in zip(
            roots, slopes, bends, _broadcast_tags(data, stretch), strict=True
        )
    )
    return Parameters(np.maximum(rates, _MIN_VALUE), factors, kernel), stretch


def _broadcast_tags[Values: (Floats, Bools)](
    data: Observations, values: Values
) -> tuple[Values, Values, Values]:
    """One value per tag, in the shapes that broadcast against `Parameters`."""
    return values[data.bin_tag], values[:, None], values[:, None]


def _choose_parameters(
    data: Observations, is_accepted: Bools, accepted: Parameters, fallback: Parameters
) -> Parameters:
    masks = _broadcast_tags(data, is_accepted)
    return Parameters(*map(np.where, masks, accepted, fallback, strict=True))


def select_tags(data: Observations, parameters: Parameters, is_selected: Bools) -> Parameters:
    rates, factors, kernel = parameters
    return Parameters(rates[is_selected[data.bin_tag]], factors[is_selected], kernel[is_selected])


def _weigh_bins(data: Observations, factors: Floats) -> Floats:
    """The time at risk in each bin of ε(t), weighted by g and η."""
    weighted: Floats = np.vecdot(data.bin_exposure, factors.repeat(data.bin_counts, axis=0))
    return weighted
