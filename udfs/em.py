"""Accelerated EM for the spread rate of many tags at once, with likelihood intervals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hashtagdb.udfs.arrays import Bools, Floats, Ints
from hashtagdb.udfs.likelihood import (
    MAX_RATE,
    MIN_RATE,
    Cells,
    ProfilePoint,
    compute_em_rho,
    profile_likelihood,
)

INITIAL_RHO = 0.05
MAX_ITERATIONS = 200

_TOLERANCE = 1e-9  # relative distance from ρ to the maximum
_MIN_RELATIVE_STEP = 1e-12  # a smaller EM step means that the likelihood is flat in ρ
_ROUNDING_TOLERANCE = 1e-13  # relative decrease in log-likelihood that rounding alone can cause
_Z_95 = 1.959963984540054
_INTERVAL_TOLERANCE = 1e-7
_INTERVAL_ITERATIONS = 80


class Fit(NamedTuple):
    """Estimates with one element per tag. NaN means that the cells do not identify the value."""

    rho: Floats
    rho_low: Floats
    rho_high: Floats
    epsilon: Floats
    network_share: Floats
    log_likelihood: Floats
    iterations: Ints
    converged: Bools


def fit_tags(
    cells: Cells, delta: float, intervals: bool, max_iterations: int = MAX_ITERATIONS
) -> Fit:
    """Estimate ρ and the mean ε of every tag in `cells`."""
    iterations = np.zeros(cells.tag_count, dtype=np.int64)
    for iteration, (point, is_active) in enumerate(iterate_em(cells, delta)):  # noqa: B007
        if iteration == max_iterations or not is_active.any():
            break
        iterations += is_active

    unknown = np.full(cells.tag_count, np.nan)
    low, high = unknown, unknown
    if intervals:
        low, high = (
            _find_interval_limit(cells, delta, point, bound) for bound in (MIN_RATE, MAX_RATE)
        )
    has_exposure = cells.sum_by_tag(cells.k) > 0
    rho, low, high = (
        np.where(has_exposure, _snap_to_bounds(x), np.nan) for x in (point.rho, low, high)
    )
    with np.errstate(invalid="ignore"):
        external_post_count = cells.sum_steps_by_tag(point.epsilon * cells.step_trials)
        epsilon = external_post_count / cells.sum_steps_by_tag(cells.step_trials)
        network_share = point.network_post_count * (rho > 0) / cells.sum_by_tag(cells.posted)
    return Fit(rho, low, high, epsilon, network_share, point.log_likelihood, iterations, ~is_active)


def compute_cell_probabilities(cells: Cells, delta: float) -> tuple[Floats, Floats]:
    """Return each cell's fitted probability of a post caused by a followee, and of any post."""
    rho = np.nan_to_num(fit_tags(cells, delta, intervals=False).rho)
    maximum = profile_likelihood(
        cells, delta, np.clip(rho, MIN_RATE, MAX_RATE), np.zeros(len(cells.step_tag))
    )
    network_probability = delta * (1 - (1 - rho[cells.tag]) ** cells.k)
    return network_probability, network_probability + (1 - delta) * maximum.epsilon[cells.step]


def iterate_em(cells: Cells, delta: float) -> Iterator[tuple[ProfilePoint, Bools]]:
    """Yield the initial point and each iterate, with a mask of the tags that have not converged.

    Standard EM needs thousands of iterations where ρ is weakly identified, so each iteration
    interpolates between the EM step and a Newton step. A step that decreases the likelihood is
    rejected, and the next one is closer to the EM step, which cannot decrease it.
    """
    point = profile_likelihood(
        cells, delta, np.full(cells.tag_count, INITIAL_RHO), np.zeros(len(cells.step_tag))
    )
    newton_weight = np.ones(cells.tag_count)
    is_active = np.ones(cells.tag_count, dtype=np.bool_)
    while True:
        em_rho, newton_rho = compute_em_rho(point), _compute_newton_rho(point)
        is_active = (
            is_active
            & (np.abs(newton_rho - point.rho) > _TOLERANCE * np.minimum(point.rho, 1 - point.rho))
            & (np.abs(em_rho - point.rho) > _MIN_RELATIVE_STEP * point.rho * (1 - point.rho))
        )
        yield point, is_active
        em_rho = np.clip(em_rho, MIN_RATE, MAX_RATE)
        accelerated_rho = newton_weight * newton_rho + (1 - newton_weight) * em_rho
        rho = np.where(point.network_post_count > 0, accelerated_rho, em_rho)
        trial = profile_likelihood(cells, delta, np.where(is_active, rho, point.rho), point.epsilon)
        is_accepted = trial.log_likelihood >= point.log_likelihood * (1 + _ROUNDING_TOLERANCE)
        point = point.replace_where(is_active & is_accepted, trial, cells)
        newton_weight = np.where(is_accepted, np.minimum(2 * newton_weight, 1), newton_weight / 4)


def _compute_newton_rho(point: ProfilePoint) -> Floats:
    """Return ρ after one Newton step, damped to stay in range and near the local maximum."""
    rho, slope = point.rho, point.slope
    distance_to_bound = np.where(slope < 0, rho, 1 - rho)
    damped_curvature = np.maximum(point.curvature, 0) + np.abs(slope) / distance_to_bound
    unclipped_rho = rho + np.divide(
        slope, damped_curvature, out=np.zeros_like(rho), where=damped_curvature > 0
    )
    min_rho = np.maximum(rho * np.minimum(0.1, np.sqrt(rho)), MIN_RATE)
    clipped_rho: Floats = np.clip(unclipped_rho, min_rho, np.minimum(10 * rho, MAX_RATE))
    return clipped_rho


def _find_interval_limit(cells: Cells, delta: float, maximum: ProfilePoint, bound: float) -> Floats:
    """Return the limit of the 95% profile likelihood interval between `maximum` and `bound`."""

    def compute_z_score(point: ProfilePoint) -> Floats:
        z: Floats = np.sqrt(2 * np.maximum(maximum.log_likelihood - point.log_likelihood, 0))
        return z

    inner_rho, outer_rho = maximum.rho, np.full(cells.tag_count, bound)
    is_searching = (
        compute_z_score(profile_likelihood(cells, delta, outer_rho, maximum.epsilon)) > _Z_95
    )
    end, point = outer_rho, maximum
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = np.abs(maximum.slope)
        width = _Z_95**2 / (slope + np.sqrt(slope**2 + np.maximum(maximum.curvature, 0) * _Z_95**2))
        guess = maximum.rho + width if bound == MAX_RATE else maximum.rho**2 / (maximum.rho + width)
        for _ in range(_INTERVAL_ITERATIONS):
            if not is_searching.any():
                break
            is_bracketed = (guess - inner_rho) * (outer_rho - guess) > 0
            guess = np.where(is_bracketed, guess, np.sqrt(inner_rho * outer_rho))
            point = profile_likelihood(cells, delta, guess, point.epsilon)
            z = compute_z_score(point)
            end = np.where(is_searching, guess, end)
            is_searching &= np.abs(z - _Z_95) > _INTERVAL_TOLERANCE
            inner_rho, outer_rho = np.where(z < _Z_95, (guess, outer_rho), (inner_rho, guess))
            guess = guess + (z - _Z_95) * z / point.slope
    return end


def _snap_to_bounds(rho: Floats) -> Floats:
    return np.where(rho <= MIN_RATE, 0.0, np.where(rho >= MAX_RATE, 1.0, rho))
