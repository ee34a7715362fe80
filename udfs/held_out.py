"""Two-fold cross-validation of the discrete models, over odd and even steps."""

import numpy as np

from hashtagdb.udfs import em
from hashtagdb.udfs.arrays import Floats, Ints
from hashtagdb.udfs.likelihood import MAX_RATE, MIN_RATE, Cells, profile_likelihood


def compute_log_likelihood(
    tag_count: int, tag: Ints, t: Ints, k: Ints, posted: Floats, silent: Floats, delta: float
) -> Floats:
    """Return each tag's log-likelihood of odd steps at the ρ of even steps, plus the reverse.

    External events are not predictable, so ε is fitted again in each held-out step. Step 0 pools
    the steps without a post, and is split equally between the two folds.
    """
    shares = (np.where(t == 0, 0.5, t % 2 == parity) for parity in (0, 1))
    halves = [
        Cells.from_counts(tag_count, tag, t, k, posted * each, silent * each) for each in shares
    ]
    total = np.zeros(tag_count)
    for training, held_out in (halves, halves[::-1]):
        rho = np.clip(
            np.nan_to_num(em.fit_tags(training, delta, intervals=False).rho), MIN_RATE, MAX_RATE
        )
        total += profile_likelihood(
            held_out, delta, rho, np.zeros(len(held_out.step_tag))
        ).log_likelihood
    return total
