"""The results of the continuous-time model, and the delay kernel that its tags share."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hashtagdb.udfs import hazard_em, hazard_intervals
from hashtagdb.udfs.arrays import Bools, Floats, Ints, divide_or_zero
from hashtagdb.udfs.hazard_data import Observations
from hashtagdb.udfs.hazard_em import Parameters
from hashtagdb.udfs.hazard_statistics import INTEREST, Model

KERNEL_PRIOR_WEIGHT = 8.0  # α, in adoptions
_PILOT_PRIOR_WEIGHT = 1.0
_PILOT_TOLERANCE = 0.1
_POOL_ITERATIONS = 30
_HALF_WEIGHT_ADOPTIONS = 50  # a tag with this many network adoptions has half a vote in the pool
_SHIFTS = np.arange(-8, 8.1, 0.25)  # doublings of the delay
_SHIFT_ADOPTIONS = 100
_NEGLIGIBLE_ADOPTIONS = 0.02


class Estimates(NamedTuple):
    """One element per tag. NaN means that the data cannot tell.

    The shares are among the adoptions without a recorded source. `median_delay` is in ticks.
    `relative_margin` is the distance from the network adoptions down to their lower bound, as a
    fraction of them.
    """

    rho: Floats
    rho_low: Floats
    rho_high: Floats
    relative_margin: Floats
    epsilon: Floats
    share: Floats
    share_low: Floats
    share_high: Floats
    median_delay: Floats
    reproduction_number: Floats
    log_likelihood: Floats
    iterations: Ints
    converged: Bools


def count_lag_adoptions(data: Observations, stop_if_cancelled: Callable[[], None]) -> Floats:
    """(tags, lag bins). The adoptions in each lag bin, from a rough fit with a weak, flat prior."""
    lag_count = data.lag_exposure.shape[1]
    prior = np.full(data.lag_exposure.shape, _PILOT_PRIOR_WEIGHT / lag_count)
    fit = hazard_em.fit_parameters(data, prior, _PILOT_TOLERANCE, stop_if_cancelled)
    weight = data.row_count / hazard_em.compute_hazards(data, fit.parameters).probability
    scores: Floats = (data.transposed_exposures @ weight).reshape(-1, lag_count)
    return fit.parameters.kernel * scores


def pool_kernel(counts: Floats, exposures: Floats) -> Floats:
    """κ: the kernel's shape that best fits the adoptions and exposures, both (tags, lag bins).

    Every large tag has the same weight. A lag that was hardly observed gets hardly any mass.
    """
    lag_count = counts.shape[1]
    totals = counts.sum(axis=1, keepdims=True)
    weights = 1 / (totals + _HALF_WEIGHT_ADOPTIONS)
    coverage = divide_or_zero(exposures, exposures.max(axis=1, keepdims=True)).sum(axis=0)
    coverage = np.maximum(coverage / max(coverage.max(), 1), 1e-3)
    shape = np.full(lag_count, 1 / lag_count)
    for _ in range(_POOL_ITERATIONS):
        rates = divide_or_zero(totals, (exposures * shape).sum(axis=1, keepdims=True))
        expected = (weights * rates * exposures).sum(axis=0) + 0.02 * coverage
        observed = (weights * counts).sum(axis=0) + 0.02 * coverage / lag_count
        shape = observed / (expected + 0.01 * expected.max())
        shape /= shape.sum()
    return shape


def shift_kernel(
    data: Observations,
    model: Model,
    pooled_kernel: Floats,
    has_spread: Bools,
    stop_if_cancelled: Callable[[], None],
) -> Floats:
    """(tags, lag bins). The pooled shape, stretched in time to suit each tag that `has_spread`.

    A fast tag that is still rising must not borrow the long tail of slower ones. Each stretch is
    weighted by the likelihood of the tag's adoptions by lag, and by a Student's t prior.
    """
    shapes = np.tile(pooled_kernel, (data.tag_count, 1))
    if not has_spread.any():
        return shapes
    # The last bin's hazard continues past the horizon.
    ages = np.array([0, *model.lag_edges, model.lag_edges[-1] * 2**10])
    tail = pooled_kernel[-1] / model.lag_widths[-1] * (ages[-1] - ages[-2])
    cumulative = np.cumsum([0, *pooled_kernel, tail])
    shifted = np.interp(ages[1:-1] / 2 ** _SHIFTS[:, None], ages, cumulative)
    candidates = np.diff(shifted, prepend=0) / shifted[:, -1:] + 1e-3 * pooled_kernel
    candidates /= candidates.sum(axis=1, keepdims=True)

    spreading = penalize_interest(data, has_spread).select_tags(has_spread)
    counts = count_lag_adoptions(spreading, stop_if_cancelled)
    # No tag has exactly the pooled shape, so a large one counts as a moderate one.
    counts *= _SHIFT_ADOPTIONS / (counts.sum(axis=1, keepdims=True) + _SHIFT_ADOPTIONS)
    exposures = np.maximum(np.vecdot(spreading.lag_exposure[:, None], candidates), 1e-12)
    scores = np.vecdot(counts[:, None], np.log(candidates)) - 2 * np.log1p(_SHIFTS**2 / 3)
    scores -= counts.sum(axis=1, keepdims=True) * np.log(exposures)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    shapes[has_spread] = np.vecdot(weights[:, None], candidates.T) / weights.sum(axis=1)[:, None]
    return shapes


def penalize_interest(data: Observations, has_spread: Bools) -> Observations:
    """Charge 1 / √n in log-likelihood for each of a tag's n adoptions that η explains.

    Over a short period, recent and old exposures are hard to tell apart. For a tag that is known
    to spread, this lasso penalty settles such doubt in favor of the kernel. It moves a well
    determined η by less than its standard error.
    """
    penalty = has_spread / np.sqrt(np.maximum(data.sum_rows(data.row_count), 1))
    exposure = data.bin_exposure.copy()
    exposure[:, INTEREST] *= 1 + penalty[data.bin_tag]
    return replace(data, bin_exposure=exposure)


def fit_tags(
    data: Observations,
    model: Model,
    pooled_kernel: Floats,
    has_spread: Bools,
    stop_if_cancelled: Callable[[], None],
) -> tuple[Estimates, Parameters]:
    """`has_spread` says which tags clearly passed the test of spread; see `penalize_interest`."""
    prior = KERNEL_PRIOR_WEIGHT * shift_kernel(
        data, model, pooled_kernel, has_spread, stop_if_cancelled
    )
    penalized = penalize_interest(data, has_spread)
    fit = hazard_em.fit_parameters(penalized, prior, stop_if_cancelled=stop_if_cancelled)
    parameters = fit.parameters
    shape = hazard_intervals.compute_kernel_shape(parameters.kernel, prior)
    mean_exposure = (shape * data.lag_exposure).sum(axis=1)
    # EM only approaches a maximum at H = 0.
    is_zero = parameters.kernel.sum(axis=1) * mean_exposure < _NEGLIGIBLE_ADOPTIONS
    parameters.kernel[is_zero] = 0
    total = parameters.kernel.sum(axis=1)
    hazards = hazard_em.compute_hazards(data, parameters)
    score = data.sum_rows(
        data.row_count / hazards.probability * (data.row_exposures @ shape.ravel())
    )
    score = np.where(is_zero, np.minimum(divide_or_zero(score, mean_exposure), 1), 1)

    # Without an exposed adoption the interval is Poisson's, whatever the variance.
    total_variance, count_variance = variances = np.zeros((2, data.tag_count))
    variances[:, score > 0] = hazard_intervals.compute_variances(
        data.select_tags(score > 0),
        hazard_em.select_tags(data, parameters, score > 0),
        prior[score > 0],
    )
    network_events = total * mean_exposure
    low, high = hazard_intervals.compute_count_interval(
        network_events, total_variance * mean_exposure**2, score
    )
    allowance = model.sampling_allowance
    rho, rho_low, rho_high = (
        _compute_rho(data, divide_or_zero(count, mean_exposure) / model.sample_rate)
        for count in (network_events, low / allowance, high * allowance)
    )

    count_low = hazard_intervals.compute_count_interval(network_events, count_variance, score)[0]
    relative_margin = 1 - divide_or_zero(count_low, network_events)

    external_events = hazard_em.count_external_events(data, parameters)
    margins = _compute_share_margins(network_events, external_events, count_variance, score)
    adoptions = data.sum_rows(data.row_count)
    seen_share = divide_or_zero(
        data.sum_rows(data.row_count * hazards.network / hazards.total), adoptions
    )
    share, share_low, share_high = (
        np.clip((seen_share + margin) / model.sample_rate, 0, 1) for margin in (0, *margins)
    )

    share_low, share_high = share_low / allowance, np.minimum(share_high * allowance, 1)

    whole_share = np.minimum(seen_share / model.sample_rate, 1)
    lifetime = divide_or_zero((shape * data.lifetime_exposure).sum(axis=1), mean_exposure)
    # Under sampling, the adoptions that unseen posts caused have been counted as external.
    external_events *= divide_or_zero(1 - whole_share, 1 - seen_share) / model.sample_rate
    time_at_risk = data.sum_bins(data.bin_exposure[:, :INTEREST].sum(axis=1))
    epsilon = -np.expm1(-divide_or_zero(external_events, time_at_risk) * model.step_ticks)

    def mask_values(is_known: Bools, *values: Floats) -> list[Floats]:
        return [np.where(is_known, each, np.nan) for each in values]

    has_exposure = mean_exposure > 0
    columns = (
        *mask_values(has_exposure, rho, rho_low, rho_high, relative_margin),
        *mask_values(
            (time_at_risk > 0) & (seen_share <= model.sample_rate), epsilon * (adoptions > 0)
        ),
        *mask_values(adoptions > 0, share, share_low, share_high),
        *mask_values(
            total > 0,
            compute_median_delay(parameters.kernel * data.broadcast_weight[:, None], model),
        ),
        *mask_values(has_exposure & (adoptions > 0), whole_share * lifetime),
        hazard_em.compute_log_likelihood(data, parameters, hazards),
        fit.iterations,
        fit.converged,
    )
    return Estimates._make(columns), parameters


def _compute_rho(data: Observations, total_hazard: Floats) -> Floats:
    """The mean probability of transmission, over the broadcasters' exposures and the others."""
    broadcast = -np.expm1(-data.broadcast_weight * total_hazard)
    ordinary = -np.expm1(-total_hazard)
    rho: Floats = data.broadcast_share * broadcast + (1 - data.broadcast_share) * ordinary
    return rho


def _compute_share_margins(
    network: Floats, external: Floats, network_variance: Floats, score: Floats
) -> tuple[Floats, Floats]:
    """The distances from the network share to the ends of its interval; the first is negative."""
    total = np.maximum(network + external, 1e-12)
    variance = np.maximum(network_variance - network**2 / total, 0)
    is_minority = network <= external
    count = np.where(is_minority, network, external)
    # The variance of a binomial count is below its mean, which the Poisson interval cannot take.
    low, high = hazard_intervals.compute_count_interval(count, variance, score)
    below, above = (low - count) / total, (high - count) / total
    return np.where(is_minority, below, -above), np.where(is_minority, above, -below)


def compute_median_delay(kernel: Floats, model: Model) -> Floats:
    """The age at which half of the followers who will adopt have done so."""
    cumulative = np.cumsum(kernel, axis=1)
    target = -np.log1p(np.expm1(-cumulative[:, -1:]) / 2)
    fractions = np.clip(divide_or_zero(target - cumulative + kernel, kernel), 0, 1)
    # Two stamps that are k ticks apart are on average k apart, so a bin ends half a tick earlier.
    widths = np.diff(np.array(model.lag_edges) - 0.5, prepend=0)
    delay: Floats = (fractions * widths).sum(axis=1)
    return delay
