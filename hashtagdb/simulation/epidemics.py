"""Kim and Seo's three processes, in whole days. A post reaches followers from the next day on."""

from collections import deque

import numpy as np

from hashtagdb.simulation.cascades import TagPosts
from hashtagdb.simulation.network import Network
from hashtagdb.udfs.arrays import Ints

DAILY_REPEAT_PROBABILITY = 0.5  # that an adopter posts again, in SIMUL-SI+


def sample_successes(rng: np.random.Generator, trials: int, probability: float) -> Ints:
    """Return the indexes of the successes among `trials` Bernoulli trials with `probability`."""
    return rng.choice(trials, rng.binomial(trials, probability), replace=False, shuffle=False)


def sample_external_posts(
    rng: np.random.Generator, size: int, epsilon: float, days: int
) -> TagPosts:
    """Sample a post by each of `size` users on each of `days` with probability `epsilon`."""
    return TagPosts(*np.divmod(sample_successes(rng, size * days, epsilon), days))


def simulate_si(
    rng: np.random.Generator, network: Network, seed_posts: TagPosts, rho: float, days: int
) -> TagPosts:
    """Simulate SIMUL-SI: a user posts once, then transmits with probability `rho` per day.

    The daily trials of an edge are sampled at once, as the waiting time to the first success.
    """
    adoption_day = np.full(network.size, days, np.float32)
    np.minimum.at(adoption_day, seed_posts.user, seed_posts.day.astype(np.float32))
    with np.errstate(divide="ignore"):
        mean_wait = np.float32(min(-1 / np.log1p(-rho), 1e30) if rho else 1e30)
    for day in range(days - 1):
        reached = network.gather_followers(np.flatnonzero(adoption_day == day))
        reached = reached[adoption_day[reached] > day + 1]
        waits = np.floor(rng.standard_exponential(len(reached), np.float32) * mean_wait)
        np.minimum.at(adoption_day, reached, waits + (day + 1))
    users = np.flatnonzero(adoption_day < days)
    return TagPosts(users, adoption_day[users].astype(np.int64))


def simulate_recurring_posts(
    rng: np.random.Generator,
    network: Network,
    seed_posts: TagPosts,
    rho: float,
    days: int,
    lookback: int,
    allows_reinfection: bool,
) -> TagPosts:
    """Simulate a process in which a post transmits with probability `rho` on each day.

    A post exposes followers for `lookback` days, counting its own. With `allows_reinfection`
    (SIMUL-SIS) adopters post again by transmission; without it (SIMUL-SI+) they post with
    DAILY_REPEAT_PROBABILITY.
    """
    last_post_day = np.full(network.size, -1)
    adopters = np.empty(0, np.int64)
    lookback_posts: deque[TagPosts] = deque(maxlen=lookback - 1)
    posted = []
    for day in range(days):
        # A followee counts once, through their latest post.
        sources = [users[last_post_day[users] == post_day] for users, post_day in lookback_posts]
        infected = _sample_infections(rng, network, np.concatenate([adopters[:0], *sources]), rho)
        today = np.union1d(infected, seed_posts.user[seed_posts.day == day])
        if not allows_reinfection:
            new = today[last_post_day[today] < 0]
            today = np.concatenate(
                (new, adopters[rng.random(len(adopters)) < DAILY_REPEAT_PROBABILITY])
            )
            adopters = np.concatenate((adopters, new))
        last_post_day[today] = day
        posted.append(TagPosts(today, np.full(len(today), day)))
        lookback_posts.append(posted[-1])
    return TagPosts.concatenate_parts(*posted)


def _sample_infections(
    rng: np.random.Generator, network: Network, sources: Ints, rho: float
) -> Ints:
    """Return the followers of `sources` whose trial succeeds. Only those edges are read."""
    counts = network.follower_counts[sources]
    ends = np.cumsum(counts)
    trial = sample_successes(rng, int(counts.sum()), rho)
    source = np.searchsorted(ends, trial, "right")
    return network.follower[network.offsets[sources[source] + 1] - ends[source] + trial]
