"""Posting in continuous time: independent adopters, and cascades along the follow graph."""

import heapq
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from hashtagdb.simulation.network import Network
from hashtagdb.udfs.arrays import Floats, Ints

START = datetime(2024, 3, 1, tzinfo=UTC)
DAYS = 30

Adoptions = dict[int, float]  # user: days from the start to their first post


class TagPosts(NamedTuple):
    """The posts of one tag. A user may have several."""

    user: Ints
    day: Floats | Ints

    @classmethod
    def from_adoptions(cls, posted: Adoptions | TagPosts) -> TagPosts:
        if isinstance(posted, TagPosts):
            return posted
        return cls(np.array(list(posted), np.int64), np.array(list(posted.values()), np.float64))

    @classmethod
    def concatenate_parts(cls, *parts: TagPosts) -> TagPosts:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def sample_adopters(rng: np.random.Generator, weight: Floats, days: Floats) -> Adoptions:
    """Sample one user by `weight` for each of `days`, independently of the graph."""
    users = rng.choice(len(weight), len(days), replace=False, p=weight / weight.sum())
    return dict(zip(users.tolist(), days.tolist(), strict=True))


def simulate_cascade(
    rng: np.random.Generator,
    network: Network,
    seeds: Adoptions,
    probability: float,
    mean_delay: float,
    days: int = DAYS,
) -> Adoptions:
    """Return the adoptions of an independent cascade from `seeds` within `days`.

    Each adopter transmits to each follower with `probability`, after an exponential delay with a
    mean of `mean_delay` days.
    """
    return {
        user: day
        for user, day, _ in iterate_cascade(rng, network, seeds, probability, mean_delay, days)
    }


def iterate_cascade(
    rng: np.random.Generator,
    network: Network,
    seeds: Adoptions,
    probability: float,
    mean_delay: float,
    days: int = DAYS,
) -> Iterator[tuple[int, float, int]]:
    """Yield each (user, day, source) of a cascade in time order. A seed is its own source."""
    adopters = set()
    pending = sorted((day, user, user) for user, day in seeds.items())
    while pending:
        day, user, source = heapq.heappop(pending)
        if user in adopters or day >= days:
            continue
        adopters.add(user)
        yield user, day, source
        followers = network.followers[user]
        for follower in followers[rng.random(len(followers)) < probability].tolist():
            heapq.heappush(pending, (day + rng.exponential(mean_delay), follower, user))


def sample_repeat_posts(
    rng: np.random.Generator, first_posts: TagPosts, counts: Ints, mean_delay: float
) -> TagPosts:
    """Sample `counts` further posts per user, on average `mean_delay` days after `first_posts`."""
    post_days = rng.exponential(mean_delay, counts.sum())
    post_days += np.repeat(first_posts.day, counts)
    return TagPosts(np.repeat(first_posts.user, counts), post_days)


def sample_responses(
    rng: np.random.Generator,
    network: Network,
    source_posts: TagPosts,
    probability: float,
    mean_delay: float,
) -> TagPosts:
    """Sample followers' responses to `source_posts`, with `probability`, for one generation."""
    followers = network.gather_followers(source_posts.user)
    exposure_days = np.repeat(source_posts.day, network.follower_counts[source_posts.user]).astype(
        np.float64
    )
    is_response = rng.random(len(followers)) < probability
    return TagPosts(
        followers[is_response],
        exposure_days[is_response] + rng.exponential(mean_delay, is_response.sum()),
    )


def build_posts(
    tags: Mapping[str, Adoptions | TagPosts], days: int = DAYS, start: datetime = START
) -> pl.DataFrame:
    """One row of user_id, tag and posted_at per post in the first `days`."""
    frame = pl.concat(
        pl.DataFrame(
            TagPosts.from_adoptions(posted), {"user_id": pl.Int64, "day": pl.Float64}
        ).with_columns(tag=pl.lit(tag))
        for tag, posted in tags.items()
    )
    posted_at = convert_to_timestamp(pl.col("day"), start)
    return frame.filter(pl.col("day") < days).select("user_id", "tag", posted_at=posted_at)


def convert_to_timestamp(day: pl.Expr, start: datetime) -> pl.Expr:
    """The instant `day` days after `start`, truncated to a second."""
    return start + pl.duration(seconds=(day * 86_400).cast(pl.Int64))
