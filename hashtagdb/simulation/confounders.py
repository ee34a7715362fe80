"""The scenario `confounders`: cascades with lognormal delays, and tags that resemble them."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from hashtagdb.simulation.cascades import Adoptions, TagPosts
from hashtagdb.simulation.scenarios import (
    MINUTE,
    NEGATIVE_CONTROLS_PER_TAG,
    TOTAL_PROBABILITIES,
    Follow,
    SimulatedTag,
    Simulator,
)
from hashtagdb.udfs.arrays import Floats, Ints

# The shares of the users who follow each hub of a generated graph.
HUB_FOLLOWER_SHARES = (0.4, 0.12, 0.1, 0.08)

_BROADCASTER_COUNT = 3
_LOG_DELAY_SD = 1.0
_FOLLOW_PROBABILITY = 0.6
_RECENT_POSTER_COUNT = 10


@dataclass(frozen=True)
class ConfounderSimulator(Simulator):
    """Generates the tags of `confounders`. Times are in days from the start of the period.

    Attributes:
        added_followers: For each followee, the followers that `news_then_follow` tags added, with
            the day of each follow.
    """

    added_followers: defaultdict[int, dict[int, float]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def generate_tags(self) -> Iterator[SimulatedTag]:
        """Tags that spread are generated last, so that they also travel over the added follows."""
        generators = {
            "broadcast": self._generate_broadcast,
            "news_with_hub": self._generate_news_with_hub,
            "news_then_follow": self._generate_news_then_follow,
            "live_event": self._generate_live_event,
            "habit": self._generate_habit,
        }
        kinds = islice(cycle(generators), NEGATIVE_CONTROLS_PER_TAG * self.options.spreading)
        for kind in sorted(kinds, key="broadcast".__eq__):
            yield generators[kind]()
        for _ in range(self.options.spreading):
            yield self._generate_cascade()

    def _generate_cascade(self) -> SimulatedTag:
        rho = self.rng.uniform(*self._get_rho_range(TOTAL_PROBABILITIES))
        seeds = self._sample_seeds(self.rng.uniform(*self.options.epsilon))
        return self._propagate_tag("spreading", seeds, np.full(self.network.size, rho))

    def _generate_broadcast(self) -> SimulatedTag:
        """Three hubs post within a day, and only their posts have an effect."""
        # The largest account is that of news_with_hub, and would outweigh the other two.
        hubs = self._sort_by_follower_count()[1 : 1 + _BROADCASTER_COUNT]
        days = self._sample_onset() + self.rng.uniform(0, 0.5, len(hubs))
        probabilities = np.zeros(self.network.size)
        probabilities[hubs] = self.rng.uniform(0.15, 0.3)
        seeds = dict(zip(hubs.tolist(), days.tolist(), strict=True))
        return self._propagate_tag("broadcast", seeds, probabilities)

    def _propagate_tag(self, kind: str, seeds: Adoptions, probabilities: Floats) -> SimulatedTag:
        """Adopter u makes each follower adopt with `probabilities[u]`, after a random delay."""
        rng, network, days = self.rng, self.network, self.options.days
        median_delay = self._sample_delay()
        adoptions: Adoptions = {}
        network_count = 0
        pending = sorted((day, user, False) for user, day in seeds.items())
        while pending and pending[0][0] < days:
            day, user, is_response = heapq.heappop(pending)
            if user in adoptions:
                continue
            adoptions[user] = day
            network_count += is_response
            follow_days = self.added_followers[user]
            followers = np.append(network.followers[user], np.fromiter(follow_days, np.int64))
            for follower in followers[rng.random(len(followers)) < probabilities[user]].tolist():
                response_day = day + median_delay * rng.lognormal(0, _LOG_DELAY_SD)
                if response_day > follow_days.get(follower, 0):
                    heapq.heappush(pending, (response_day, follower, True))

        if not adoptions:  # every seed fell after the period, so the truth omits the tag
            return SimulatedTag(kind, TagPosts.from_adoptions(adoptions))
        posts = TagPosts.from_adoptions(adoptions)
        # Rounding keeps ρ exact where all users have the same probability.
        rho = np.average(
            probabilities[posts.user], weights=network.follower_counts[posts.user] + 1e-9
        )
        days_at_risk = network.size * days - (days - posts.day).sum()
        return SimulatedTag(
            kind,
            posts,
            rho=round(float(rho), 12),
            epsilon=float(-np.expm1((network_count - len(adoptions)) / days_at_risk)),
            median_delay_days=median_delay,
            network_share=network_count / len(adoptions),
        )

    def _generate_news_with_hub(self) -> SimulatedTag:
        """News, which the largest account posts among the first 2% of its users."""
        news, hub = self._generate_news(), self._sort_by_follower_count()[0]
        is_other = news.user != hub
        hub_post = TagPosts(np.array([hub]), np.quantile(news.day, [0.02]))
        posts = TagPosts.concatenate_parts(
            TagPosts(news.user[is_other], news.day[is_other]), hub_post
        )
        return SimulatedTag("news_with_hub", posts)

    def _generate_news_then_follow(self) -> SimulatedTag:
        """News, whose users follow one of the latest posters within an hour after posting."""
        rng, news = self.rng, self._generate_news()
        order = np.argsort(news.day)
        users, days = news.user[order].tolist(), news.day[order].tolist()
        follows = []
        for index in range(1, len(users)):
            followee = users[rng.integers(max(index - _RECENT_POSTER_COUNT, 0), index)]
            follower, day = users[index], days[index] + rng.uniform(1, 60) * MINUTE
            if (
                rng.random() < _FOLLOW_PROBABILITY
                and day < self.options.days
                and follower not in self.added_followers[followee]
                and follower not in self.network.followers[followee]
            ):
                self.added_followers[followee][follower] = day
                follows.append(Follow(follower, followee, day))
        return SimulatedTag("news_then_follow", news, follows=tuple(follows))

    def _generate_live_event(self) -> SimulatedTag:
        """Three communities react within minutes to six incidents in two hours."""
        rng = self.rng
        incident_days = self._sample_onset() + rng.uniform(0, 120 * MINUTE, 6)
        users = self._sample_community_users(3)
        users = np.repeat(users, 1 + rng.poisson(0.5, len(users)))
        days = rng.choice(incident_days, len(users)) + rng.exponential(2 * MINUTE, len(users))
        return SimulatedTag("live_event", TagPosts(users, days))

    def _generate_habit(self) -> SimulatedTag:
        """Communities post on one weekday, or each at its own local hour of any day."""
        rng, community, day_count = self.rng, self.network.community, self.options.days
        users = self._sample_community_users(5)
        users = np.repeat(users, 1 + rng.poisson(1, len(users)))
        if rng.random() < 0.5:
            dates = np.arange(rng.integers(min(7, day_count)), day_count, 7)
            times_of_day = rng.random(len(users))
        else:
            dates = np.arange(day_count)
            local_times = rng.integers(24, size=community.max() + 1) / 24
            times_of_day = rng.normal(local_times[community[users]], 45 * MINUTE) % 1
        return SimulatedTag("habit", TagPosts(users, rng.choice(dates, len(users)) + times_of_day))

    def _sample_community_users(self, community_count: int) -> Ints:
        """20 to 50% of the users of up to `community_count` communities, weighted by activity."""
        community = self.network.community
        weights = self.network.activity * np.isin(
            community, self.rng.choice(community, community_count)
        )
        return self._sample_adopters(weights, np.zeros, self.rng.uniform(0.2, 0.5)).user

    def _sort_by_follower_count(self) -> Ints:
        return np.argsort(-self.network.follower_counts, kind="stable")
