"""The demo scenario: ten tags, each named after its ground truth."""

from dataclasses import replace

import numpy as np

from hashtagdb.simulation.cascades import (
    DAYS,
    Adoptions,
    TagPosts,
    sample_adopters,
    sample_repeat_posts,
    sample_responses,
    simulate_cascade,
)
from hashtagdb.simulation.network import Network
from hashtagdb.simulation.scenarios import SimulatedTag
from hashtagdb.udfs.arrays import Floats

USER_COUNT = 6_000

# A user's further posts, on average, and how many days after the first they come.
_REPEAT_POSTS = {
    "spread_fast": (0.5, 0.3),
    "拡散希望": (0.5, 0.3),
    "breaking_news": (0.5, 0.5),
    "match_day": (1, 0.2),
    "good_morning": (2, 6),
    "heavy_posters": (8, 6),
    "knitting_circle": (2, 6),
}
_INFLUENCER_COUNTS = {"spread_fast": 5, "拡散希望": 2}


def simulate_demo_tags(
    rng: np.random.Generator, network: Network, first_posts_only: bool = False
) -> dict[str, SimulatedTag]:
    """Simulate four spreading tags and six negative controls.

    Unless `first_posts_only` is set, most tags have repeat posts, and two have influencers whose
    posts cause responses.
    """
    tags = _simulate_first_posts(rng, network)
    for tag in () if first_posts_only else _REPEAT_POSTS:
        posts = _add_repeat_posts(rng, network, tag, tags[tag].posts)
        tags[tag] = replace(tags[tag], posts=posts)
    return tags


def _simulate_first_posts(rng: np.random.Generator, network: Network) -> dict[str, SimulatedTag]:
    equal_weights, activity = np.ones(network.size), network.activity

    def sample_uniform_adoptions(weight: Floats, count: int) -> Adoptions:
        return sample_adopters(rng, weight, rng.uniform(0, DAYS, count))

    def sample_burst_adoptions(weight: Floats, count: int, day: float) -> Adoptions:
        return sample_adopters(rng, weight, day + rng.exponential(0.7, count))

    def build_tag(kind: str, users: Adoptions, rho: float = 0.0) -> SimulatedTag:
        return SimulatedTag(kind, TagPosts.from_adoptions(users), rho)

    def simulate_spreading(seeds: Adoptions, probability: float, mean_delay: float) -> SimulatedTag:
        return build_tag(
            "spreading", simulate_cascade(rng, network, seeds, probability, mean_delay), probability
        )

    def simulate_broadcast() -> SimulatedTag:
        users = {hub: 12.0} | {follower: 12 + rng.exponential(0.1) for follower in hub_followers}
        return build_tag("broadcast", users, len(hub_followers) / network.follower_counts[hub])

    hub = int(np.argmax(network.follower_counts))
    hub_followers = rng.permutation(network.followers[hub])[:120].tolist()
    return {
        "spread_fast": simulate_spreading(
            sample_uniform_adoptions(activity, 60), probability=0.08, mean_delay=0.1
        ),
        "spread_slowly": simulate_spreading(
            sample_uniform_adoptions(activity, 150), probability=0.04, mean_delay=0.4
        ),
        "拡散希望": simulate_spreading(
            sample_burst_adoptions(activity, 80, 8), probability=0.06, mean_delay=0.2
        ),
        "one_big_account": simulate_broadcast(),
        "breaking_news": build_tag("news", sample_burst_adoptions(activity, 2_500, 20)),
        "match_day": build_tag("news", sample_burst_adoptions(activity, 900, 5)),
        "good_morning": build_tag("noise", sample_uniform_adoptions(equal_weights, 1_500)),
        "heavy_posters": build_tag("heavy_posters", sample_uniform_adoptions(activity**3, 500)),
        "knitting_circle": build_tag(
            "niche", sample_uniform_adoptions(activity * (network.community == 3), 130)
        ),
        "barely_used": build_tag("noise", sample_uniform_adoptions(equal_weights, 14)),
    }


def _add_repeat_posts(
    rng: np.random.Generator, network: Network, tag: str, first: TagPosts
) -> TagPosts:
    """Return `first` with repeat posts, and responses to the early adopters with most followers."""
    mean_post_count, mean_delay = _REPEAT_POSTS[tag]
    repeat_posts = sample_repeat_posts(
        rng, first, rng.poisson(mean_post_count, len(first.user)), mean_delay
    )
    early_follower_counts = network.follower_counts[first.user] * (
        first.day <= np.median(first.day)
    )
    influencer_indexes = np.argsort(-early_follower_counts, kind="stable")[
        : _INFLUENCER_COUNTS.get(tag, 0)
    ]
    influencers = TagPosts(first.user[influencer_indexes], first.day[influencer_indexes])
    source_posts = sample_repeat_posts(
        rng, influencers, np.full(len(influencer_indexes), 6), mean_delay=5
    )
    return TagPosts.concatenate_parts(
        first,
        repeat_posts,
        source_posts,
        sample_responses(rng, network, source_posts, probability=0.15, mean_delay=0.05),
    )
