"""The follow graph that a simulation runs on: a generated one, or the user's own."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
lazy from scipy.sparse import csgraph, csr_array  # SciPy is slow to import

from hashtagdb.udfs.arrays import Floats, Ints

COMMUNITY_COUNT = 20
MAX_COMMUNITY_SIZE = 2000  # on average, in a user's graph


@dataclass(frozen=True)
class Network:
    """Users numbered from 0. User u's followers are `follower[offsets[u] : offsets[u + 1]]`."""

    offsets: Ints
    follower: Ints
    community: Ints
    activity: Floats

    @classmethod
    def generate_graph(
        cls, rng: np.random.Generator, size: int, community_count: int = COMMUNITY_COUNT
    ) -> Network:
        """Generate `size` users with log-normal popularity, mostly followed in their community."""
        community = np.arange(size) % community_count
        popularity = rng.lognormal(0, 1, size)
        follower_counts = np.minimum(rng.poisson(10 * popularity / popularity.mean()), size // 4)
        followers = []
        for user in range(size):
            in_community = (
                rng.integers(size // community_count, size=follower_counts[user]) * community_count
                + community[user]
            )
            in_population = rng.integers(size, size=follower_counts[user])
            chosen = np.where(rng.random(follower_counts[user]) < 0.7, in_community, in_population)
            followers.append(np.setdiff1d(chosen, user))
        offsets = np.cumsum([0, *map(len, followers)])
        return cls(offsets, np.concatenate(followers), community, np.sqrt(popularity))

    @classmethod
    def from_edges(cls, rng: np.random.Generator, followee: Ints, follower: Ints) -> Network:
        """Build a network where activity grows with degree and nearby users share a community."""
        degree = np.bincount(np.concatenate((followee, follower)))
        size = len(degree)
        # Paths through hubs count as long, or one community would contain almost all users.
        lengths = csr_array(
            (degree[followee] + degree[follower], (followee, follower)), (size,) * 2
        )
        count = min(max(COMMUNITY_COUNT, size // MAX_COMMUNITY_SIZE), int(np.count_nonzero(degree)))
        centers = rng.choice(size, count, replace=False, p=degree / degree.sum())
        nearest = csgraph.dijkstra(
            lengths, directed=False, indices=centers, return_predecessors=True, min_only=True
        )[2]
        community = np.unique(nearest, return_inverse=True)[1]
        return cls(
            lengths.indptr.astype(np.int64),
            lengths.indices.astype(np.int64),
            community,
            np.sqrt(degree),
        )

    def add_hubs(self, rng: np.random.Generator, follower_shares: tuple[float, ...]) -> Network:
        """A copy in which user i is also followed by a random `follower_shares[i]` of the users."""
        followers = list(self.followers)
        for hub, share in enumerate(follower_shares):
            added = np.flatnonzero(rng.random(self.size) < share)
            followers[hub] = np.union1d(followers[hub], added[added != hub])
        offsets = np.cumsum([0, *map(len, followers)])
        return replace(self, offsets=offsets, follower=np.concatenate(followers))

    @property
    def size(self) -> int:
        return len(self.community)

    @cached_property
    def follower_counts(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def followers(self) -> list[Ints]:
        return np.split(self.follower, self.offsets[1:-1])

    @cached_property
    def branching_factor(self) -> float:
        """The mean follower count of a follower. Its reciprocal is the critical probability."""
        return max(float(self.follower_counts[self.follower].mean()), 1.0)

    def gather_followers(self, users: Ints) -> Ints:
        """Return the followers of each of `users`, concatenated."""
        counts = self.follower_counts[users]
        edges = np.repeat(self.offsets[users + 1] - np.cumsum(counts), counts)
        edges += np.arange(len(edges))
        return self.follower[edges]

    def list_follows(self) -> pl.DataFrame:
        followee = np.repeat(np.arange(self.size), self.follower_counts)
        return pl.DataFrame({"follower": self.follower, "followee": followee})
