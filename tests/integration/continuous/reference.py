"""The definitions of the continuous-time model, as loops over users and ticks."""

from bisect import bisect_right
from collections import Counter, defaultdict
from datetime import time, timedelta
from math import log
from typing import NamedTuple


class RiskTick(NamedTuple):
    """One user at risk in one tick. `ages` has an (age, is_mutual) for each exposing followee."""

    user: str
    tick: int
    is_adoption: bool
    interest: int
    ages: list[tuple[int, bool]]


class ReferenceTag:
    """One tag of a `Dataset`. Ticks count from the start of the period."""

    def __init__(self, dataset, tag, sampled_users=None):
        self.dataset, self.tag = dataset, tag
        options = dataset.options
        self.tick_count = options.tick_count - options.since_tick
        self.outage = options.outage
        # With ticks of over a minute, a repeated post counts from the next tick.
        self.repeat_delay = int(options.tick_length.total_seconds() > 60)

        self.post_ticks = defaultdict(list)
        for post in sorted(dataset.posts, key=lambda post: post.tick):
            if post.tag == tag:
                self.post_ticks[post.user].append(post.tick - options.since_tick)
        self.first_ticks = {user: ticks[0] for user, ticks in self.post_ticks.items()}

        self.graph = dataset.follows or self._infer_follows(excluded_tag=None)
        self.listed_users = self._find_listed_users()
        self.risk_users = {
            user for user in self.listed_users if sampled_users is None or user in sampled_users
        }
        self.followees = defaultdict(dict)
        for (follower, followee), tick in (dataset.follows or self._infer_follows(tag)).items():
            if self._is_in_period(tick) and followee in self.first_ticks:
                end_tick = 0 if tick is None else self._get_end_of_date(tick)
                first_tick = max(end_tick - options.since_tick, 0)
                self.followees[follower][followee] = first_tick

    def is_mutual(self, follower, followee):
        reverse = followee, follower
        has_reverse = reverse in self.graph and self._is_in_period(self.graph[reverse])
        return has_reverse or followee not in self.listed_users

    def has_recorded_source(self, user):
        """Whether the user's first post answers a user who had posted the tag."""
        return any(
            post.replied_user != user
            and self.first_ticks.get(post.replied_user, self.tick_count) <= self.first_ticks[user]
            for post in self.dataset.posts
            if (post.user, post.tag) == (user, self.tag)
            and post.tick - self.dataset.options.since_tick == self.first_ticks[user]
        )

    def get_stratum(self, user, excluded_tag=None):
        tags = {post.tag for post in self.dataset.posts if post.user == user} - {excluded_tag}
        followee_count = sum(follower == user for follower, _ in self.graph)
        return min(int((log(1 + len(tags)) + log(1 + followee_count) / 2) / 0.6), 15)

    def find_latest_posts(self, user, tick, repeat_delay):
        """The tick of the latest post by each followee who exposes `user` in `tick`."""
        latest_ticks = {}
        for followee, follow_tick in self.followees[user].items():
            first_tick = self.first_ticks[followee]
            if max(follow_tick, first_tick) <= tick:
                earlier = [t for t in self.post_ticks[followee] if t + repeat_delay <= tick]
                latest_ticks[followee] = max(earlier, default=first_tick)
        return latest_ticks

    def count_interest(self, user, tick):
        """m_v: one-way followees who post at any time, and mutual ones who posted before `tick`."""
        return sum(
            not self.is_mutual(user, followee) or self.first_ticks[followee] < tick
            for followee, follow_tick in self.followees[user].items()
            if follow_tick <= tick
        )

    def iterate_risk_ticks(self, extra_tick_count=0):
        """Every user and tick through that of their adoption, the outages included."""
        end_tick = self.tick_count + extra_tick_count
        for user in sorted(self.risk_users):
            adoption_tick = self.first_ticks.get(user, end_tick)
            for tick in range(min(adoption_tick + 1, end_tick)):
                latest_ticks = self.find_latest_posts(user, tick, self.repeat_delay)
                ages = [(tick - t, self.is_mutual(user, u)) for u, t in latest_ticks.items()]
                interest = self.count_interest(user, tick)
                is_adoption = tick == adoption_tick and not self.has_recorded_source(user)
                yield RiskTick(user, tick, is_adoption, interest, ages)

    def _get_end_of_date(self, follow_tick):
        """The tick after a follow. One at midnight is a date, and holds from the next day."""
        ticks_per_day = timedelta(days=1) // self.dataset.options.tick_length
        is_date = self.dataset.get_timestamp(follow_tick).time() == time()
        return follow_tick + (max(ticks_per_day, 1) if is_date else 1)

    def _is_in_period(self, follow_tick):
        return follow_tick is None or follow_tick < self.dataset.options.tick_count

    def _infer_follows(self, excluded_tag):
        follows = {}
        for post in sorted(self.dataset.posts, key=lambda post: post.tick):
            if post.replied_user and post.tag != excluded_tag:
                follows.setdefault((post.user, post.replied_user), post.tick)
        return follows

    def _find_listed_users(self):
        """The users whose followee list is known."""
        followers = {follower for follower, _ in self.graph}
        followees = [followee for _, followee in self.graph]
        is_complete = sum(user in followers for user in followees) >= 0.95 * len(followees)
        return followers | set(followees) if is_complete else followers


def count_lag_followees(ages, lag_edges):
    """IN(v,t,Δ_j) − IN(v,t,Δ_j−1) at an adoption. A tie over a mutual edge counts ½."""
    counts = Counter()
    for age, is_mutual in ages:
        counts[bisect_right(lag_edges, age)] += 0.5 if is_mutual and age == 0 else 1
    return counts
