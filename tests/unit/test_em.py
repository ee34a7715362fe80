"""The EM kernel against plain EM, and on planted and degenerate cells."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashtagdb.udfs import em
from hashtagdb.udfs.likelihood import Cells, compute_em_rho, profile_likelihood
from tests import reference

DELTA = 0.7


def build_cells(*tags):
    """Cells from one {(t, k): (posted, silent)} per tag."""
    rows = [(i, *cell, *counts) for i, cells in enumerate(tags) for cell, counts in cells.items()]
    return Cells.from_counts(len(tags), *np.array(rows, dtype=np.int64).T)


def sample_cells(seed, rho, steps=4, delta=DELTA):
    rng, cells = np.random.default_rng(seed), {}
    for t in range(1, steps + 1):
        epsilon = rng.uniform(0.005, 0.05)
        for k in range(6):
            users = 4000 // 3**k
            posted = rng.binomial(users, (1 - delta) * epsilon + delta * (1 - (1 - rho) ** k))
            cells[t, k] = (int(posted), int(users - posted))
    return cells


any_cells = st.dictionaries(
    st.tuples(st.integers(1, 4), st.sampled_from([0, 1, 2, 3, 10, 300])),
    st.tuples(st.integers(0, 30), st.sampled_from([0, 1, 7, 100, 10**4, 10**8])),
    min_size=1,
)


@pytest.mark.parametrize(("seed", "rho", "delta"), [(1, 0.02, 0.7), (2, 0.2, 0.3), (3, 0.006, 0.9)])
@pytest.mark.parametrize("arrange", [dict, reference.pool_steps])
def test_fit_is_where_plain_em_ends(seed, rho, delta, arrange):
    cells = arrange(sample_cells(seed, rho, delta=delta))
    slow_rho, slow_epsilon = reference.fit_em(cells, delta)
    fit = em.fit_tags(build_cells(cells), delta, intervals=False)
    assert fit.converged[0]
    assert fit.rho[0] == pytest.approx(slow_rho, rel=1e-7)
    assert fit.epsilon[0] == pytest.approx(np.mean(list(slow_epsilon.values())), rel=1e-7)
    expected = reference.compute_log_likelihood(cells, delta, slow_rho, slow_epsilon)
    assert fit.log_likelihood[0] == pytest.approx(expected, rel=1e-11)


def test_closed_form_em_step_matches_reference():
    cells = sample_cells(4, 0.03)
    point = profile_likelihood(build_cells(cells), DELTA, np.array([0.2]), np.zeros(4))
    slow_rho, _ = reference.step_em(cells, DELTA, 0.2, dict(enumerate(point.epsilon, start=1)))
    assert compute_em_rho(point)[0] == pytest.approx(slow_rho, rel=1e-12)


@settings(max_examples=300)
@given(any_cells, st.sampled_from([0.05, 0.7, 0.99]))
def test_likelihood_is_monotonic_and_fit_converges(cells, delta):
    climb = islice(em.iterate_em(build_cells(cells), delta), 15)
    trace = np.array([point.log_likelihood[0] for point, _ in climb])
    assert np.all(np.diff(trace) >= 1e-12 * trace[:-1])
    fit = em.fit_tags(build_cells(cells), delta, intervals=True)
    assert fit.converged[0]
    assert np.isnan(fit.rho[0]) or 0 <= fit.rho_low[0] <= fit.rho[0] <= fit.rho_high[0] <= 1


def test_running_out_of_iterations_is_not_called_convergence():
    fit = em.fit_tags(build_cells(sample_cells(1, 0.001)), DELTA, intervals=False, max_iterations=1)
    assert (fit.iterations[0], fit.converged[0]) == (1, False)


def test_interval_limits_have_log_likelihood_drop_of_1_92():
    cells = sample_cells(5, 0.02, steps=2)
    fit = em.fit_tags(build_cells(cells), DELTA, intervals=True)
    for end in (fit.rho_low[0], fit.rho_high[0]):
        there = reference.compute_log_likelihood(
            cells, DELTA, *reference.fit_em(cells, DELTA, hold_rho=end)
        )
        assert fit.log_likelihood[0] - there == pytest.approx(1.920729, abs=1e-5)


def test_intervals_cover_true_rate():
    fit = em.fit_tags(
        build_cells(*(sample_cells(seed, 0.01) for seed in range(400))), DELTA, intervals=True
    )
    assert np.median(fit.rho) == pytest.approx(0.01, rel=0.03)
    assert 0.92 <= np.mean((fit.rho_low <= 0.01) & (fit.rho_high >= 0.01)) <= 0.98


def test_fit_is_independent_of_other_tags():
    tags = [sample_cells(seed, rho) for seed, rho in enumerate((0.0, 0.01, 0.3))]
    together = em.fit_tags(build_cells(*tags), DELTA, intervals=True)
    for i, cells in enumerate(tags):
        assert [x[i] for x in together] == [
            x[0] for x in em.fit_tags(build_cells(cells), DELTA, True)
        ]


def test_no_exposure_gives_no_rate_and_no_exposed_post_gives_zero():
    fit = em.fit_tags(
        build_cells({(1, 0): (3, 97)}, {(1, 0): (3, 97), (1, 2): (0, 100)}), DELTA, True
    )
    assert np.isnan([fit.rho[0], fit.rho_low[0], fit.rho_high[0]]).all()
    assert (fit.rho[1], fit.rho_low[1], fit.network_share[1]) == (0, 0, 0)
    assert fit.epsilon == pytest.approx([0.03 / 0.3, 0.015 / 0.3])
