"""95% intervals for the continuous-time model, from the information matrix at the fit."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from hashtagdb.udfs.arrays import Floats, divide_or_zero, sum_by_group
from hashtagdb.udfs.hazard_data import Observations
from hashtagdb.udfs.hazard_em import RATE_PRIOR, STRATUM_PRIOR, Parameters, compute_hazards
from hashtagdb.udfs.hazard_statistics import FACTOR_COUNT, INTEREST

_HALF_CHI_SQUARE_95 = 1.920729410347062
_RIDGE = 1e-9
_BISECTIONS = 30


def compute_variances(
    data: Observations, parameters: Parameters, kernel_prior: Floats
) -> tuple[Floats, Floats]:
    """The variances of H = Σ θ_j w_j and of the expected network adoptions, for each tag.

    They allow for the uncertainty of ε, g, η and the kernel's shape.
    """
    if not data.tag_count:
        return np.zeros(0), np.zeros(0)
    rates, factors, kernel = parameters
    shape = compute_kernel_shape(kernel, kernel_prior)
    mean_exposure = (shape * data.lag_exposure).sum(axis=1)
    # Each parameter is measured in units of about one adoption, which keeps the matrix well scaled.
    kernel_unit = divide_or_zero(np.ones(data.tag_count), mean_exposure)
    factor_unit = factors.copy()
    interest_exposure = data.sum_bins(rates * data.bin_exposure[:, INTEREST])
    factor_unit[:, INTEREST] = divide_or_zero(1.0 * (factors[:, INTEREST] > 0), interest_exposure)

    information = _compute_information(data, parameters, factor_unit, kernel_unit)
    strata, lags = slice(INTEREST), slice(FACTOR_COUNT, None)
    shares = divide_or_zero(factors[:, strata], factors[:, strata].sum(axis=1, keepdims=True))
    information[:, strata, strata] += (
        STRATUM_PRIOR
        * data.has_stratum.sum(axis=1)[:, None, None]
        * (_build_diagonal(shares) - shares[:, :, None] * shares[:, None, :])
    )
    network_count = np.maximum(kernel.sum(axis=1) * mean_exposure, 1)
    information[:, lags, lags] += (kernel_prior.sum(axis=1) / network_count**2)[:, None, None] * (
        _build_diagonal(1 / shape) - 1
    )
    diagonal = np.arange(information.shape[1])
    information[:, diagonal, diagonal] += _RIDGE * (1 + np.abs(information[:, diagonal, diagonal]))

    gradients = np.zeros((*information.shape[:2], 2))
    gradients[:, lags, 0] = kernel_unit[:, None]
    gradients[:, lags, 1] = kernel_unit[:, None] * data.lag_exposure
    variances = np.maximum((gradients * np.linalg.solve(information, gradients)).sum(axis=1), 0)
    return variances[:, 0], variances[:, 1]


def compute_kernel_shape(kernel: Floats, kernel_prior: Floats) -> Floats:
    """Each lag bin's share of H. It is that of the prior where H is 0."""
    weights = kernel + 1e-100 * kernel_prior
    shape: Floats = np.maximum(weights / weights.sum(axis=1, keepdims=True), 1e-9)
    return shape


def compute_count_interval(count: Floats, variance: Floats, score: Floats) -> tuple[Floats, Floats]:
    """The likelihood interval of a count that is seen on top of a Poisson background.

    The background is chosen to give the log-likelihood this `variance` and a slope of `score` − 1
    at `count`. `score` is 1 at a maximum, and less where `count` is at its bound of 0. So the
    interval is Poisson's where the count is certain, and normal where it is confounded.
    """
    mean = np.maximum(score * variance, count) + 1e-12
    events = score * mean

    def is_inside(change: Floats) -> Floats:
        deviance = change - events * np.log1p(np.maximum(change / mean, 1e-16 - 1))
        return np.asarray(deviance <= _HALF_CHI_SQUARE_95, np.float64)

    ends = []
    for limit in (-count, 4 + 3 * np.sqrt(np.maximum(events, variance * (score > 1e-3)))):
        fraction = np.zeros_like(count)
        for bit in range(1, _BISECTIONS):
            fraction += is_inside((fraction + 0.5**bit) * limit) * 0.5**bit
        ends.append(count + np.maximum(fraction, is_inside(limit)) * limit)
    return ends[0], ends[1]


def _compute_information(
    data: Observations,
    parameters: Parameters,
    factor_unit: Floats,
    kernel_unit: Floats,
) -> Floats:
    """(tags, P, P). The observed information of the factors and the kernel, with ε profiled out."""
    lag_count, row_count = parameters.kernel.shape[1], len(data.row_tag)
    hazards = compute_hazards(data, parameters)
    size, rows = FACTOR_COUNT + lag_count, np.arange(row_count)
    weight = np.sqrt(data.row_count * (1 - hazards.probability)) / hazards.probability
    rate, exposures = parameters.rates[data.row_bin], data.row_exposures.tocoo()
    exposure_tag, lag_bin = np.divmod(exposures.col, lag_count)
    entries = (
        (rows, data.row_stratum, rate * factor_unit.take(data.row_factor)),
        (
            rows,
            np.full(row_count, INTEREST),
            rate * data.row_interest * factor_unit[data.row_tag, INTEREST],
        ),
        (exposures.row, FACTOR_COUNT + lag_bin, exposures.data * kernel_unit[exposure_tag]),
    )
    row, column, value = map(np.concatenate, zip(*entries, strict=True))
    jacobian = csr_array(
        (value * weight[row], (row, data.row_tag[row] * size + column)),
        (row_count, data.tag_count * size),
    )
    by_rate = weight * hazards.external
    rate_information = sum_by_group(data.row_bin, by_rate**2, len(data.bin_tag)) + RATE_PRIOR
    cross = csr_array((by_rate, (data.row_bin, rows)), (len(data.bin_tag), row_count)) @ jacobian
    blocks = (jacobian.T @ jacobian - cross.T @ diags_array(1 / rate_information) @ cross).tocoo()
    information = np.zeros((data.tag_count * size, size))
    information[blocks.row, blocks.col % size] = blocks.data
    return information.reshape(data.tag_count, size, size)


def _build_diagonal(values: Floats) -> Floats:
    return values[:, :, None] * np.eye(values.shape[1])
