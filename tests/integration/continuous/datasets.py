"""Small random datasets, with times in ticks, on which the definitions can be looped over."""

import random
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from tests.helpers import START

USER_COUNT = 30
TAGS = ("x", "y", "z")
# One user outside the graph posts this tag. It is never ranked.
FILLER_TAG = "filler"


class Post(NamedTuple):
    user: str
    tag: str
    tick: int
    replied_user: str | None = None


@dataclass(frozen=True)
class DatasetOptions:
    tick_length: timedelta = timedelta(hours=1)
    tick_count: int = 80
    since_tick: int = 0
    outage: range = range(0)
    has_dated_follows: bool = False
    crawled_share: float = 1.0
    is_graph_inferred: bool = False


@dataclass(frozen=True)
class Dataset:
    """`follows` maps (follower, followee) to the tick of the follow, or to None if undated."""

    options: DatasetOptions
    posts: list[Post]
    follows: dict[tuple[str, str], int | None]

    @property
    def since(self):
        return self.get_timestamp(self.options.since_tick) if self.options.since_tick else None

    def get_timestamp(self, tick):
        return None if tick is None else START + tick * self.options.tick_length

    def load_into(self, db):
        posts = pl.DataFrame(
            [
                (str(index), user, tag, self.get_timestamp(tick), replied_user)
                for index, (user, tag, tick, replied_user) in enumerate(self.posts)
            ],
            {
                "id": pl.String,
                "user": pl.String,
                "tag": pl.String,
                "time": pl.Datetime("us", "UTC"),
                "in_reply_to_user_id": pl.String,
            },
            orient="row",
        )
        follows = pl.DataFrame(
            [(*edge, self.get_timestamp(tick)) for edge, tick in self.follows.items()],
            {"follower": pl.String, "followee": pl.String, "since": pl.Datetime("us", "UTC")},
            orient="row",
        )
        db.load(posts, follows if self.follows else None)


def generate_dataset(options, seed):
    """Every dataset has repeated posts, tied timestamps, and both one-way and mutual edges."""
    rng = random.Random(seed)
    users = [f"u{index}" for index in range(USER_COUNT)]
    edges = {tuple(rng.sample(users, 2)) for _ in range(3 * USER_COUNT)}
    edges |= {edge[::-1] for edge in sorted(edges) if rng.random() < 0.4}
    edges = sorted(edges)
    posts = [post for tag in TAGS for post in _generate_posts(rng, options, users, edges, tag)]

    # The filler fixes the period, and is dense enough for a gap in it to count as an outage.
    last_tick = options.tick_count - 1
    filler_ticks = range(options.tick_count) if options.outage else (0, 1, last_tick)
    posts += [Post("outsider", FILLER_TAG, tick) for tick in filler_ticks]
    posts = [post for post in posts if post.tick not in options.outage]

    if options.is_graph_inferred:
        return Dataset(options, _add_replies(rng, options, posts, edges), {})
    crawled = rng.sample(users, round(options.crawled_share * USER_COUNT))
    follows = {
        edge: rng.randrange(-5, last_tick + 5)
        if options.has_dated_follows and rng.random() < 0.5
        else None
        for edge in edges
        if edge[0] in crawled
    }
    return Dataset(options, posts, follows)


def _generate_posts(rng, options, users, edges, tag):
    scale = max(options.tick_count // 40, 1)
    posts = [Post(user, tag, rng.randrange(options.tick_count)) for user in rng.sample(users, 8)]
    for source in list(posts):
        for follower, followee in edges:
            if followee == source.user and rng.random() < 0.4:
                posts.append(
                    Post(follower, tag, source.tick + rng.choice([0, 1, scale, 3 * scale]))
                )
                if rng.random() < 0.3:
                    posts.append(source._replace(tick=posts[-1].tick))
    for post in rng.sample(posts, 8):
        posts.append(post._replace(tick=post.tick + rng.choice([0, 1, 2, 9 * scale])))
    return [post for post in posts if post.tick < options.tick_count]


def _add_replies(rng, options, posts, edges):
    """Make half of the posts replies, and add early replies with a tag of their author's own."""
    replies = [
        Post(follower, f"own_{follower}", rng.randrange(options.tick_count // 2), followee)
        for follower, followee in edges
        if rng.random() < 0.7
    ]
    for post in posts:
        followees = [followee for follower, followee in edges if follower == post.user]
        is_reply = followees and rng.random() < 0.5
        replies.append(post._replace(replied_user=rng.choice(followees)) if is_reply else post)
    return replies


DATASET_OPTIONS = {
    "seconds": DatasetOptions(timedelta(seconds=1), 1200, has_dated_follows=True),
    "minutes": DatasetOptions(timedelta(minutes=1), 150),
    "dates": DatasetOptions(timedelta(days=1), 25, has_dated_follows=True),
    "since": DatasetOptions(since_tick=25, has_dated_follows=True),
    "outage": DatasetOptions(timedelta(minutes=1), 1300, outage=range(500, 550)),
    "partial_crawl": DatasetOptions(crawled_share=0.6),
    "inferred_graph": DatasetOptions(is_graph_inferred=True),
}
