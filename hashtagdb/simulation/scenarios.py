"""Scenarios: spreading tags, four times as many negative controls, and their ground truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from hashtagdb.simulation import epidemics
from hashtagdb.simulation.cascades import (
    Adoptions,
    TagPosts,
    sample_adopters,
    sample_repeat_posts,
    simulate_cascade,
)
from hashtagdb.simulation.network import Network
from hashtagdb.simulation.options import SimulationOptions
from hashtagdb.udfs.arrays import Floats

NEGATIVE_CONTROLS_PER_TAG = 4
MAX_SEED_COUNT = 10
# On a sparse graph most seeds infect nobody, and the rate of such a tag is not identifiable.
MIN_EPIDEMIC_USERS, MAX_EPIDEMIC_ATTEMPTS = 30, 200
# Default rates multiplied by the branching factor, so that they suit sparse and dense graphs.
DAILY_RATES, TOTAL_PROBABILITIES = (0.3, 3.0), (0.25, 0.9)
NOISE_SHARES = (0.01, 0.3)
SEED_SHARE = 0.02  # of the users, for a spreading tag among look-alikes

MINUTE = 1 / 1440
DEFAULT_DELAY_DAYS = (5 * MINUTE, 0.3)


class Follow(NamedTuple):
    follower: int
    followee: int
    day: float


@dataclass(frozen=True)
class SimulatedTag:
    """The posts of one tag, and its ground truth."""

    kind: str
    posts: TagPosts
    rho: float = 0.0
    epsilon: float | None = None
    median_delay_days: float | None = None
    network_share: float = 0.0
    follows: tuple[Follow, ...] = ()  # the edges that the tag adds to the graph


@dataclass(frozen=True)
class Simulator:
    rng: np.random.Generator
    network: Network
    options: SimulationOptions
    delay_days: tuple[float, float] | None = None  # the range of options.delay

    def generate_tags(self) -> Iterator[SimulatedTag]:
        rng, options = self.rng, self.options
        is_published = options.scenario != "lookalikes"
        low, high = self._get_rho_range(DAILY_RATES if is_published else TOTAL_PROBABILITIES)
        generate_posts = self._generate_epidemic if is_published else self._generate_cascade_posts
        for _ in range(options.spreading):
            rho, epsilon = rng.uniform(low, high), rng.uniform(*options.epsilon)
            yield SimulatedTag("spreading", generate_posts(rho, epsilon), rho, epsilon)

        negative_controls: dict[str, Callable[[], TagPosts]] = {"noise": self._generate_daily_noise}
        if not is_published:
            negative_controls = {
                "news": self._generate_news,
                "heavy_posters": self._generate_heavy_posters,
                "niche": self._generate_niche,
                "local_bursts": self._generate_local_bursts,
                "noise": self._generate_noise,
            }
        for kind in islice(cycle(negative_controls), NEGATIVE_CONTROLS_PER_TAG * options.spreading):
            yield SimulatedTag(kind, negative_controls[kind]())

    def _get_rho_range(self, reproduction_numbers: tuple[float, float]) -> tuple[float, float]:
        """`options.rho`, or else the range that gives `reproduction_numbers` on this graph."""
        low, high = (number / self.network.branching_factor for number in reproduction_numbers)
        return self.options.rho or (low / max(high, 1), high / max(high, 1))

    def _generate_epidemic(self, rho: float, epsilon: float) -> TagPosts:
        rng, network, options = self.rng, self.network, self.options
        for _ in range(MAX_EPIDEMIC_ATTEMPTS):
            count = rng.integers(1, MAX_SEED_COUNT + 1)
            seed_posts = TagPosts.concatenate_parts(
                TagPosts(
                    rng.integers(network.size, size=count), rng.integers(options.days, size=count)
                ),
                epidemics.sample_external_posts(rng, network.size, epsilon, options.days),
            )
            if options.scenario == "si":
                posts = epidemics.simulate_si(rng, network, seed_posts, rho, options.days)
            else:
                posts = epidemics.simulate_recurring_posts(
                    rng,
                    network,
                    seed_posts,
                    rho,
                    options.days,
                    options.lookback,
                    allows_reinfection=options.scenario == "sis",
                )
            if np.count_nonzero(np.bincount(posts.user)) >= min(
                MIN_EPIDEMIC_USERS, network.size / 2
            ):
                break
        return posts

    def _generate_daily_noise(self) -> TagPosts:
        users = epidemics.sample_successes(
            self.rng, self.network.size, self.rng.uniform(*NOISE_SHARES)
        )
        return TagPosts(users, self.rng.integers(self.options.days, size=len(users)))

    def _generate_cascade_posts(self, probability: float, epsilon: float) -> TagPosts:
        """Simulate a cascade with uniform or burst seed times, and delays of minutes to hours."""
        seeds, mean_delay = self._sample_seeds(epsilon), self._sample_delay()
        if self.delay_days:
            mean_delay /= np.log(2)  # the option is the median of the exponential delays
        adoptions = simulate_cascade(
            self.rng, self.network, seeds, probability, mean_delay, self.options.days
        )
        return TagPosts.from_adoptions(adoptions)

    def _sample_delay(self) -> float:
        return self._sample_log_uniform(*self.delay_days or DEFAULT_DELAY_DAYS)

    def _sample_seeds(self, epsilon: float) -> Adoptions:
        """The external adoptions: the seeds, and others at the daily probability `epsilon`."""
        rng, network, days = self.rng, self.network, self.options.days
        sample_times = (
            self._sample_uniform_times if rng.random() < 0.5 else self._sample_burst_times
        )
        seeds = self._sample_adopters(network.activity, sample_times, SEED_SHARE)
        others = epidemics.sample_external_posts(rng, network.size, epsilon, days)
        user, day = TagPosts.concatenate_parts(
            seeds, TagPosts(others.user, others.day + rng.random(len(others.day)))
        )
        latest_first = np.argsort(-day)
        return dict(zip(user[latest_first].tolist(), day[latest_first].tolist(), strict=True))

    def _generate_noise(self) -> TagPosts:
        return self._sample_adopters(np.ones(self.network.size), self._sample_uniform_times)

    def _generate_news(self) -> TagPosts:
        return self._sample_adopters(self.network.activity, self._sample_burst_times)

    def _generate_heavy_posters(self) -> TagPosts:
        first = self._sample_adopters(self.network.activity**3, self._sample_uniform_times)
        counts = self.rng.poisson(3, len(first.user))
        return TagPosts.concatenate_parts(
            first, sample_repeat_posts(self.rng, first, counts, self.options.days / 5)
        )

    def _generate_niche(self) -> TagPosts:
        community = self.network.community
        is_member = community == self.rng.choice(community)
        return self._sample_adopters(
            self.network.activity * is_member,
            self._sample_uniform_times,
            self.rng.uniform(0.2, 0.5),
        )

    def _generate_local_bursts(self) -> TagPosts:
        """Simulate news that reaches each community at a different time and lasts minutes."""
        rng, community = self.rng, self.network.community
        length, stagger = self._sample_log_uniform(2 * MINUTE, 20 * MINUTE), rng.uniform(0.1, 0.5)
        user, delay = self._sample_adopters(
            self.network.activity, lambda n: rng.exponential(length, n)
        )
        onsets = self._sample_onset() + rng.uniform(0, stagger, community.max() + 1)
        return TagPosts(user, onsets[community[user]] + delay)

    def _sample_adopters(
        self, weight: Floats, sample_times: Callable[[int], Floats], share: float | None = None
    ) -> TagPosts:
        """Sample `share` of the users with nonzero `weight`; by default a share in NOISE_SHARES."""
        share = share or self._sample_log_uniform(*NOISE_SHARES)
        count = int(np.ceil(share * np.count_nonzero(weight)))
        return TagPosts.from_adoptions(sample_adopters(self.rng, weight, sample_times(count)))

    def _sample_uniform_times(self, count: int) -> Floats:
        return self.rng.uniform(0, self.options.days, count)

    def _sample_burst_times(self, count: int) -> Floats:
        return self._sample_onset() + self.rng.exponential(self._sample_log_uniform(0.2, 3), count)

    def _sample_onset(self) -> float:
        return self.rng.uniform(0.05, 0.7) * self.options.days

    def _sample_log_uniform(self, low: float, high: float) -> float:
        """Sample a value between `low` and `high` whose logarithm is uniform."""
        return float(low * (high / low) ** self.rng.random())
