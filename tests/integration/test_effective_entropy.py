"""The default influence: planted influencers stand out, and independent users score nothing."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom, false_discovery_control

import hashtagdb
from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from hashtagdb.udfs import effective_entropy as effective
from tests.helpers import build_follows, build_posts


def sample_independent_posts(rng, users, rate=6):
    """Independent users of very different activity, half of whose posts fall in two bursts."""
    user = np.repeat(np.arange(users), rng.poisson(rate * rng.lognormal(-0.5, 1, users)))
    burst = rng.choice([5, 18], len(user)) + rng.exponential(0.5, len(user))
    days = np.where(rng.random(len(user)) < 0.5, burst, rng.uniform(0, 30, len(user)))
    return list(zip(user.tolist(), days.tolist(), strict=True))


def build_tag_posts(tag, rows):
    return build_posts(*[(user, tag, at) for user, at in rows])


def test_responses_on_hand_worked_rows(db):
    hours = {"a": [0, 10], "b": [0.5, 0.501, 10, 20], "c": [10.9, 11.5], "d": [0.2]}
    rows = [(user, "tag", at / 24) for user, times in hours.items() for at in times]
    db.load(build_posts(*rows), build_follows(("b", "a"), ("c", "a"), ("a", "d")))
    pairs = db.sql(
        "from influence_pairs('tag', response_window := '1h', min_posts := 2) order by target"
    )
    # b's second post continues a bout, which leaves 8 onsets. b's at 10 is not after a's.
    # Within an hour of a post by a are b's at 0.5, c's at 10.9 and d's. d has only one post.
    assert pairs.select("source", "target", "responses", "expected").rows() == [
        ("a", "b", 1, 3 * 3 / 8),
        ("a", "c", 1, 2 * 3 / 8),
    ]
    assert pairs["p_value"][0] == pytest.approx(1 - (5 / 8) ** 3)


@pytest.mark.parametrize(("trials", "chance"), [(1, 0.01), (40, 0.1), (9, 0.8), (5000, 0.002)])
def test_estimate_has_zero_mean_under_null(trials, chance):
    observed = np.arange(trials + 1.0)
    same = np.ones(trials + 1)
    found = effective.Responses(observed, trials * same, trials * same, chance * same, 1)
    bits = effective.compute_effective_bits(found)
    assert bits @ binom.pmf(observed, trials, chance) == pytest.approx(0, abs=1e-9)
    assert (np.diff(bits) > 0).all()


@pytest.mark.parametrize("users", [300, 1200, 4800])
def test_independent_users_score_about_zero_however_many_they_are(db, users):
    rng = np.random.default_rng(users)
    db.load(
        build_tag_posts("tag", sample_independent_posts(rng, users)),
        Network.generate_graph(rng, users).list_follows(),
    )
    scores = db.influencers("tag", "effective-te")
    standard_error = scores["influence"].std() / np.sqrt(len(scores))
    assert abs(db.memes()["score"].item()) < 3 * standard_error < 0.3
    assert not scores["significant"].any()
    assert db.memes("te")["score"].item() > users / 200


def test_followers_with_activity_sessions_cause_no_significant_source(db):
    rng = np.random.default_rng(0)
    sessions = [(user, at) for user in range(600) for at in rng.uniform(0, 30, 2)]
    rows = [(user, at + later) for user, at in sessions for later in np.arange(12) / 48]
    db.load(build_tag_posts("tag", rows), Network.generate_graph(rng, 600).list_follows())
    assert not db.influencers("tag", response_window="1d")["significant"].any()


@pytest.mark.parametrize(("delay", "window"), [(0.002, "5min"), (0.2, "8h")])
@pytest.mark.parametrize("links", ["follows", "replies"])
def test_true_influencers_rank_first_at_any_delay(delay, window, links):
    rng = np.random.default_rng(1)
    network = Network.generate_graph(rng, 1000)
    planted = [user for user in range(1000) if len(network.followers[user]) >= 15][:8]
    sparks = [(user, at) for user in planted for at in rng.uniform(0, 28, 8)]
    echoes = [
        (fan, at + rng.exponential(delay))
        for user, at in sparks
        for fan in network.followers[user].tolist()
        if rng.random() < 0.3
    ]
    tables = [build_tag_posts("led", sample_independent_posts(rng, 1000) + sparks + echoes)]
    tables.append(build_tag_posts("busier", sample_independent_posts(rng, 1000, rate=15)))
    edges = network.list_follows()
    if links == "replies":
        replies = edges.select(user="follower", in_reply_to_user_id="followee", text="followee")
        tables.append(replies.with_columns(time=cascades.START))
    with hashtagdb.connect() as db:
        db.load(tables, edges if links == "follows" else None)
        scores, tags = db.influencers("led", "effective-te"), db.memes()
    assert set(scores["user_id"][:8].cast(int)) == set(planted)
    assert scores["significant"][:5].all()
    assert scores["significant"][8:].sum() <= 1
    assert tags.select("tag", "method", "response_window").row(0) == ("led", "effective-te", window)
    assert db.last_run.settings["method"] == "effective-te"


def test_date_only_response_requires_later_day(db):
    sparks = [0, 5, 9, 14]
    rows = [("star", "tag", at) for at in sparks]
    rows += [(f"fan{i}", "tag", at + 1) for i in range(10) for at in sparks]
    rows += [(f"other{i}", "tag", (i + at) % 16) for i in range(40) for at in (0, 3)]
    db.load(build_posts(*rows), build_follows(*[(f"fan{i}", "star") for i in range(10)]))
    top = db.influencers("tag", "effective-te").filter(pl.col("significant"))
    assert top["user_id"].to_list() == ["star"]


HOUR = 1 / 24


def build_groups(rng, is_mutual):
    """The group of each of 600 users, and links within the 20 groups, as (source, target)."""
    group, source = np.arange(600) % 20, np.repeat(np.arange(600), 4)
    target = (source + 20 * rng.integers(1, 15, len(source))) % 600  # never mutual
    links = np.array([source, target])
    return group, np.unique(np.hstack((links, links[::-1])) if is_mutual else links, axis=1)


def count_in_days(user, days, links, window=None):
    """The kernel's counts per source, for posts at `days` in a period of 42 days."""
    day_us = 86_400_000_000
    timescale = effective.Timescale(42 * day_us, 1, window and int(window * day_us))
    times = (days * day_us).astype(np.int64)
    return effective.count_responses(user, times, *links, timescale, False, lambda: None)


def get_significant_users(counts):
    p_values = np.nan_to_num(effective.compute_p_values(counts), nan=1)
    return set(np.flatnonzero(false_discovery_control(p_values) <= 0.05).tolist())


def sample_schedule(rng, group, schedule):
    """Three posts per user, independent given their group's phase or event."""
    user = np.repeat(np.arange(len(group)), 3)
    phase, noise = rng.random(20)[group[user]], rng.normal(0, HOUR, len(user))
    days = {
        "daily": rng.integers(42, size=len(user)) + phase + noise,
        "weekly": 7 * (rng.integers(6, size=len(user)) + phase) + noise,
        "local event": 42 * phase + rng.exponential(3 * HOUR, len(user)),
    }
    return user, days[schedule]


@pytest.mark.parametrize("is_mutual", [False, True])
@pytest.mark.parametrize("schedule", ["daily", "weekly", "local event"])
def test_shared_schedule_gives_no_influence(schedule, is_mutual):
    rng = np.random.default_rng(0)
    group, links = build_groups(rng, is_mutual)
    user, days = sample_schedule(rng, group, schedule)
    counts = count_in_days(user, days, links)
    assert abs(effective.compute_effective_bits(counts).mean()) < 0.25
    assert not get_significant_users(counts)


@pytest.mark.parametrize("is_mutual", [False, True])
def test_influencers_rank_first_among_users_with_shared_schedule(is_mutual):
    rng = np.random.default_rng(0)
    group, links = build_groups(rng, is_mutual)
    user, days = sample_schedule(rng, group, "daily")
    influencers, extra_posts = set(range(10)), []
    for source in influencers:
        for day in rng.uniform(0, 42, 6):
            readers = [target for target in links[1, links[0] == source] if rng.random() < 0.7]
            extra_posts.append((source, day))
            extra_posts += [(reader, day + rng.exponential(HOUR / 2)) for reader in readers]
    extra_users, extra_days = zip(*extra_posts, strict=True)
    counts = count_in_days(np.append(user, extra_users), np.append(days, extra_days), links)
    assert set(np.argsort(-effective.compute_effective_bits(counts))[:10]) == influencers
    assert effective.compute_p_values(counts)[:10].max() < 0.01
    assert get_significant_users(counts) <= influencers


def test_cause_of_a_post_is_no_control_over_mutual_link():
    # 100 pairs of mutual followers. In each, one user posts a minute after the other.
    user = np.arange(200)
    days = user // 2 * 0.41 + user % 2 / 1440
    counts = count_in_days(user, days, np.array([user, user ^ 1]), window=HOUR)
    assert counts.observed.tolist() == [1, 0] * 100
    assert counts.probability[::2] == pytest.approx(1 / 200)


def test_daily_rhythm_of_mutual_pairs_is_controlled_by_earlier_days():
    # With one friend each, no post has a second mutual reader in its control window.
    rng, user = np.random.default_rng(0), np.repeat(np.arange(400), 10)
    phase = rng.random(200)[user // 2] + rng.normal(0, HOUR / 2, len(user))
    links = np.array([np.arange(400), np.arange(400) ^ 1])
    counts = count_in_days(user, rng.integers(42, size=len(user)) + phase, links)
    assert counts.observed.sum() == pytest.approx(counts.trials @ counts.probability, rel=0.2)


def test_single_coincidence_does_not_raise_null_probability():
    user, days = np.arange(10), np.array([0, 5, 5.01, *range(10, 17)])
    links = np.array([[2, *[0] * 7], [1, *range(3, 10)]])
    counts = count_in_days(np.append(user, 0), np.append(days, 9.99), links, window=HOUR)
    assert counts.probability[0] == pytest.approx(1 / 11)


def test_default_window_follows_span_of_tag_and_not_period():
    user = np.arange(100)
    counts = count_in_days(user, user / 300, np.array([[1], [0]]))  # 8 hours of 42 days
    assert counts.window == 5 * 60_000_000
