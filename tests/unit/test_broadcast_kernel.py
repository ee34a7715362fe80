"""The likelihood-ratio test that broadcasters explain over half of a tag's adopters."""

import numpy as np
import pytest
from scipy.stats import norm

from hashtagdb.udfs.broadcast import Audiences, compute_broadcast

USER_COUNT = 200
USERS = np.arange(USER_COUNT)
# Who follows the hub, who follows another poster, and who is active.
MEMBERSHIPS = np.array([USERS < 40, (USERS >= 20) & (USERS < 100), USERS >= 0])
DENSITIES = MEMBERSHIPS / MEMBERSHIPS.sum(axis=1, keepdims=True)


def sample_adopters(rng, source_share, adopter_count):
    shares = np.array([source_share, *[(1 - source_share) / 2] * 2])
    return rng.choice(USER_COUNT, adopter_count, p=shares @ DENSITIES)


def build_audiences(adopters, source_followers=MEMBERSHIPS[:1], other_followers=MEMBERSHIPS[1]):
    return Audiences(
        is_reached=source_followers[:, adopters],
        follower_counts=source_followers.sum(axis=1, dtype=float),
        poster_follower_count=float(source_followers.sum() + other_followers.sum()),
        link_counts=(source_followers.sum(axis=0, dtype=float) + other_followers)[adopters],
        activity=np.full(len(adopters), 1 / USER_COUNT),
    )


def search_share_grid(adopters, max_source_share):
    """The mixture's maximum log-likelihood."""
    source, split = np.meshgrid(np.linspace(0, max_source_share, 201), np.linspace(0, 1, 101))
    shares = np.stack([source, (1 - source) * split, (1 - source) * (1 - split)], axis=-1)
    return np.log(np.maximum(shares @ DENSITIES[:, adopters], 1e-300)).sum(axis=-1).max()


@pytest.mark.parametrize("source_share", [0.3, 0.6, 0.75, 0.95])
def test_p_value_matches_grid_search(source_share):
    adopters = sample_adopters(np.random.default_rng(0), source_share, 60)
    gain = search_share_grid(adopters, 1) - search_share_grid(adopters, 0.5)
    p_value = compute_broadcast(build_audiences(adopters)).p_value
    assert norm.isf(p_value) == pytest.approx(np.sqrt(2 * max(gain, 0)), abs=0.02)


def test_hub_that_everyone_follows_is_no_evidence():
    audiences = build_audiences(USERS[::2], source_followers=MEMBERSHIPS[2:])
    assert compute_broadcast(audiences).p_value > 0.49


def test_only_hubs_with_effect_get_weight():
    hub_followers = np.array([hub == USERS // 30 for hub in range(4)])
    adopters = np.r_[0:20, 30:50, 60:80, 90, 150, 170]
    broadcast = compute_broadcast(build_audiences(adopters, hub_followers, USERS >= 140))
    assert broadcast.p_value < 1e-6
    assert (broadcast.weights[:3] > 10).all()
    assert broadcast.weights[3] == 0


def test_false_positive_rate_is_nominal_at_source_share_of_half():
    rng = np.random.default_rng(0)
    audiences = (build_audiences(sample_adopters(rng, 0.5, 80)) for _ in range(200))
    assert 0.015 <= np.mean([compute_broadcast(each).p_value <= 0.05 for each in audiences]) <= 0.09
