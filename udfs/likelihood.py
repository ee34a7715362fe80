"""Kim and Seo's likelihood on cells, and its EM step.

A user with k exposing followees posts with probability (1 − δ)ε + δ(1 − (1 − ρ)^k).
Each tag has one ρ, and one ε for each of its steps. The published model is the case of one step.
"""

from dataclasses import dataclass

import numpy as np

from hashtagdb.udfs.arrays import Bools, Floats, Ints, mark_run_starts, sum_by_group

# Rates stay this far inside [0, 1], where every logarithm and ratio below is finite.
MIN_RATE = 1e-15
MAX_RATE = 1 - 1e-12

_MIN_POSITIVE = 1e-300
_EPSILON_TOLERANCE = 1e-7  # of the last step; the error is its square (quadratic convergence)
_EPSILON_ITERATIONS = 60


@dataclass(frozen=True)
class Cells:
    """The trials of many tags, one element per tag, step and k, sorted in that order."""

    tag: Ints
    step: Ints  # numbered across all tags
    k: Floats
    posted: Floats
    silent: Floats
    step_tag: Ints  # one element per step
    step_trials: Floats
    step_unexposed_posts: Floats
    tag_count: int

    @classmethod
    def from_counts(
        cls, tag_count: int, tag: Ints, t: Ints, k: Ints, posted: Floats, silent: Floats
    ) -> Cells:
        """Sort and merge raw cell counts, so that no result depends on the input order."""
        order = np.lexsort((k, t, tag))
        order = order[(posted + silent)[order] > 0]
        tag, t, k = tag[order], t[order], k[order]
        is_new = mark_run_starts(tag, t, k)
        cell, cell_count = np.cumsum(is_new) - 1, int(is_new.sum())
        posted, silent = (
            sum_by_group(cell, posted[order], cell_count),
            sum_by_group(cell, silent[order], cell_count),
        )
        tag, t, k = tag[is_new], t[is_new], k[is_new]
        is_step_start = mark_run_starts(tag, t)
        step, step_count = np.cumsum(is_step_start) - 1, int(is_step_start.sum())
        return cls(
            tag=tag,
            step=step,
            k=k.astype(np.float64),
            posted=posted,
            silent=silent,
            step_tag=tag[is_step_start],
            step_trials=sum_by_group(step, posted + silent, step_count),
            step_unexposed_posts=sum_by_group(step, posted * (k == 0), step_count),
            tag_count=tag_count,
        )

    def sum_by_tag(self, values: Floats) -> Floats:
        return sum_by_group(self.tag, values, self.tag_count)

    def sum_by_step(self, values: Floats) -> Floats:
        return sum_by_group(self.step, values, len(self.step_tag))

    def sum_steps_by_tag(self, values: Floats) -> Floats:
        return sum_by_group(self.step_tag, values, self.tag_count)


@dataclass(frozen=True)
class ProfilePoint:
    """The likelihood and its derivatives at `rho`. `epsilon` is per step, other fields per tag."""

    rho: Floats
    epsilon: Floats
    log_likelihood: Floats
    slope: Floats  # of the log-likelihood in ρ
    curvature: Floats  # minus its second derivative, with every ε at its maximum
    network_post_count: Floats  # expected posts caused by followees (the E step)

    def replace_where(self, tag_mask: Bools, other: ProfilePoint, cells: Cells) -> ProfilePoint:
        return ProfilePoint(
            rho=np.where(tag_mask, other.rho, self.rho),
            epsilon=np.where(tag_mask[cells.step_tag], other.epsilon, self.epsilon),
            log_likelihood=np.where(tag_mask, other.log_likelihood, self.log_likelihood),
            slope=np.where(tag_mask, other.slope, self.slope),
            curvature=np.where(tag_mask, other.curvature, self.curvature),
            network_post_count=np.where(
                tag_mask, other.network_post_count, self.network_post_count
            ),
        )


def compute_em_rho(point: ProfilePoint) -> Floats:
    """Return ρ after the paper's M step: posts caused by followees, divided by trials.

    The paper sums over which followee succeeded. That sum is geometric, so the number of trials is
    network_post_count / ρ − (1 − ρ) × slope.
    """
    trial_count = point.network_post_count / point.rho - (1 - point.rho) * point.slope
    return np.divide(
        point.network_post_count, trial_count, out=point.rho.copy(), where=trial_count > 0
    )


def profile_likelihood(cells: Cells, delta: float, rho: Floats, epsilon: Floats) -> ProfilePoint:
    """Maximize over every ε at `rho`, starting from `epsilon`, and run the E step there."""
    log_escape = cells.k * np.log1p(-rho)[cells.tag]
    network_post, network_no_post = -delta * np.expm1(log_escape), delta * np.exp(log_escape)
    epsilon = _maximize_epsilon(
        cells, network_post / (1 - delta), network_no_post / (1 - delta), epsilon
    )

    cell_epsilon = epsilon[cells.step]
    post_probability = np.maximum((1 - delta) * cell_epsilon + network_post, _MIN_POSITIVE)
    no_post_probability = (1 - delta) * (1 - cell_epsilon) + network_no_post
    posted_ratio, silent_ratio = cells.posted / post_probability, cells.silent / no_post_probability
    residual = posted_ratio - silent_ratio
    weight = posted_ratio / post_probability + silent_ratio / no_post_probability
    per_escape = 1 / (1 - rho)[cells.tag]
    rho_derivative = cells.k * network_no_post * per_escape  # of post_probability

    is_free = (epsilon > 0) & (epsilon < MAX_RATE)
    epsilon_correction = cells.sum_by_step(weight * rho_derivative) ** 2 / np.maximum(
        cells.sum_by_step(weight), _MIN_POSITIVE
    )
    rho_curvature = cells.sum_by_tag(
        rho_derivative * (weight * rho_derivative + residual * (cells.k - 1) * per_escape)
    )
    # log1p preserves precision where no_post_probability is close to 1.
    log_no_post = np.where(
        post_probability < 0.5,
        np.log1p(-np.minimum(post_probability, 0.5)),
        np.log(no_post_probability),
    )
    return ProfilePoint(
        rho=rho,
        epsilon=epsilon,
        log_likelihood=cells.sum_by_tag(
            cells.posted * np.log(post_probability) + cells.silent * log_no_post
        ),
        slope=cells.sum_by_tag(residual * rho_derivative),
        curvature=rho_curvature - cells.sum_steps_by_tag(epsilon_correction * is_free),
        network_post_count=cells.sum_by_tag(posted_ratio * network_post),
    )


def _maximize_epsilon(
    cells: Cells, post_offset: Floats, no_post_offset: Floats, epsilon: Floats
) -> Floats:
    """Return the fixed point of the paper's M step for ε, to which EM converges slowly.

    At that point Σ posted / (ε + post_offset) equals Σ silent / (1 − ε + no_post_offset). The
    reciprocals of both sides are almost linear in ε, so Newton's method needs two or three
    iterations.
    """
    min_epsilon = np.minimum(cells.step_unexposed_posts / cells.step_trials, MAX_RATE)
    epsilon = np.clip(epsilon, min_epsilon, MAX_RATE)
    is_active = np.ones(len(epsilon), dtype=np.bool_)
    for _ in range(_EPSILON_ITERATIONS):
        cell_epsilon = epsilon[cells.step]
        post_probability, no_post_probability = (
            np.maximum(cell_epsilon + post_offset, _MIN_POSITIVE),
            1 - cell_epsilon + no_post_offset,
        )
        posted_ratio, silent_ratio = (
            cells.posted / post_probability,
            cells.silent / no_post_probability,
        )
        posted_sum, silent_sum = cells.sum_by_step(posted_ratio), cells.sum_by_step(silent_ratio)
        with np.errstate(divide="ignore", invalid="ignore"):
            derivative = (
                cells.sum_by_step(posted_ratio / post_probability) / posted_sum**2
                + cells.sum_by_step(silent_ratio / no_post_probability) / silent_sum**2
            )
            target = epsilon + (1 / silent_sum - 1 / posted_sum) / derivative
        target = np.clip(
            np.where(posted_sum == 0, 0, np.where(silent_sum == 0, 1, target)),
            min_epsilon,
            MAX_RATE,
        )
        step_size = np.abs(target - epsilon)
        epsilon = np.where(is_active, target, epsilon)
        is_active &= step_size > _EPSILON_TOLERANCE * (epsilon + 1 / cells.step_trials)
        if not is_active.any():
            break
    return epsilon
