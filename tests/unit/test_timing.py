"""The timing test's kernel."""

from itertools import permutations

import numpy as np
import pytest

from hashtagdb.udfs import timing

MINUTE, DAY = 60 * 10**6, 86_400 * 10**6


def build_adoptions(*tags):
    """From one (times, [(followee, follower)]) per tag, in any order."""
    owners, times, links = [], [], [np.empty((0, 2), np.int64)]
    for number, (tag_times, tag_links) in enumerate(tags):
        order = np.argsort(tag_times, kind="stable")
        links.append(len(times) + np.argsort(order)[np.array(tag_links, np.int64).reshape(-1, 2)])
        owners += [number] * len(order)
        times += np.asarray(tag_times, np.int64)[order].tolist()
    return timing.Adoptions.from_links(
        len(tags), np.array(owners), np.array(times), *np.concatenate(links).T
    )


def sample_links(rng, users, count, mutual=False):
    links = {(a, b) for a, b in rng.integers(users, size=(count, 2)).tolist() if a != b}
    return sorted(links | {(b, a) for a, b in links if mutual})


def build_pair_times(count, lag):
    """Users 2i and 2i + 1 adopt `lag` apart."""
    return np.repeat(np.arange(count) * 10 * MINUTE, 2) + np.tile([0, lag], count)


def test_order_test_is_significant_only_in_edge_direction():
    downstream = [(2 * i, 2 * i + 1) for i in range(100)]
    upstream = [(b, a) for a, b in downstream]
    times = build_pair_times(100, MINUTE) * 1000
    after, before = timing.compute_p_values(build_adoptions((times, downstream), (times, upstream)))
    assert after < 1e-15  # low enough to stand out among 100,000 tags
    assert before > 0.99


def test_equal_times_are_no_evidence():
    links = [(2 * i, 2 * i + 1) for i in range(100)]
    assert (
        timing.compute_p_values(
            build_adoptions((build_pair_times(100, 0), links), ([0] * 200, links))
        ).min()
        >= 0.5
    )


def test_quick_responses_show_along_mutual_edges():
    links = [(i, i ^ 1) for i in range(600)]
    quick = build_adoptions((build_pair_times(300, MINUTE), links))
    assert abs(timing.compute_order_z_scores(quick, 0.06)[0]) < 1e-6
    assert timing.compute_p_values(quick)[0] < 1e-15


@pytest.mark.parametrize(("mutual", "count"), [(False, 80), (True, 80), (True, 15)])
def test_shared_short_burst_is_not_significant(mutual, count):
    rng, tags = np.random.default_rng(0), []
    for _ in range(40):
        onsets = np.repeat(rng.uniform(0, 300, 30), 30)
        communities = [sample_links(rng, 30, count, mutual) for _ in range(30)]
        links = [
            (30 * c + a, 30 * c + b)
            for c, community in enumerate(communities)
            for a, b in community
        ]
        tags.append(((onsets + rng.exponential(5, 900)) * MINUTE, links))
    assert np.mean(timing.compute_p_values(build_adoptions(*tags)) <= 0.05) <= 0.1


def test_local_burst_requires_several_origins():
    def threes(minutes, edges):
        times = (np.arange(20)[:, None] * 60 + minutes).ravel() * MINUTE
        links = [(3 * i + a, 3 * i + b) for i in range(20) for a, b in edges]
        return times, links + [(b, a) for a, b in links]

    path, triangle = [(0, 1), (1, 2)], [(0, 1), (1, 2), (0, 2)]
    tags = [threes([0, 1, 2], path), threes([1, 0, 2], path), threes([0, 1, 2], triangle)]
    tags += [threes([0, 30, 1], path), threes([0, 2, 1], path)]
    assert timing.has_local_bursts(build_adoptions(*tags)).tolist() == [False] * 4 + [True]


def test_quick_response_probability_matches_all_permutations():
    minutes, links = np.array([1, 3, 4, 8, 30, 33]), [(0, 5), (1, 5), (2, 4)]
    hits = chances = 0
    for order in permutations(minutes):
        shuffled = build_adoptions((np.array(order) * MINUTE, links))
        hit, chance = timing._find_quick_responses(shuffled, shuffled.followee, shuffled.follower)
        hits, chances = hits + hit.sum(), chances + chance.sum()
    assert hits > 0
    assert chances == pytest.approx(hits)


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize("resolution", [1, DAY])
def test_p_values_are_not_too_small_when_times_ignore_the_graph(mutual, resolution):
    rng, tags = np.random.default_rng(1), []
    for users in rng.integers(10, 150, 1500):
        times = rng.exponential(rng.choice([0.05, 5]) * DAY, users) // resolution * resolution
        tags.append((times, sample_links(rng, users, 2 * users, mutual)))
    p = timing.compute_p_values(build_adoptions(*tags))
    assert np.mean(p <= 0.05) <= 0.05
    assert np.mean(p <= 0.005) <= 0.005


def test_p_value_is_independent_of_other_tags():
    rng = np.random.default_rng(2)
    tags = [(rng.uniform(0, DAY / 8, 80), sample_links(rng, 80, n)) for n in (0, 100, 400)]
    alone = [timing.compute_p_values(build_adoptions(tag))[0] for tag in tags]
    assert timing.compute_p_values(build_adoptions(*tags)).tolist() == alone
