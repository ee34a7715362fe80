"""How well the continuous-time model, fitted on some users, predicts the adoptions of others."""

import numpy as np

from hashtagdb.udfs import hazard_em
from hashtagdb.udfs.arrays import Floats
from hashtagdb.udfs.hazard_data import Observations
from hashtagdb.udfs.hazard_em import Parameters
from hashtagdb.udfs.hazard_statistics import INTEREST

_ITERATIONS = 40


def score_parameters(data: Observations, factors: Floats, kernel: Floats) -> tuple[Floats, Floats]:
    """Each tag's log-likelihood with `factors` and `kernel`, and with ε(t) alone.

    Outside events cannot be predicted, so both fit an ε(t) of their own.
    """
    uniform = np.ones_like(factors) * (np.arange(factors.shape[1]) != INTEREST)
    # A stratum that was empty in the training data gets the mean factor.
    mean_factor = factors[:, :INTEREST].mean(axis=1, keepdims=True)
    filled = np.where(factors > 0, factors, uniform * np.where(mean_factor > 0, mean_factor, 1))
    return _fit_rates(data, filled, kernel), _fit_rates(data, uniform, np.zeros_like(kernel))


def _fit_rates(data: Observations, factors: Floats, kernel: Floats) -> Floats:
    parameters = Parameters(hazard_em.initialize_rates(data, factors), factors, kernel)
    for _ in range(_ITERATIONS):
        hazards = hazard_em.compute_hazards(data, parameters)
        parameters = parameters._replace(rates=hazard_em.update_rates(data, parameters, hazards))
    hazards = hazard_em.compute_hazards(data, parameters)
    return hazard_em.compute_log_likelihood(data, parameters, hazards)
