"""Error rates of the default verdicts on difficult data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

import hashtagdb

USERS = 10_000
HAS_SPREAD = pl.col("verdict").is_in(["viral", "broadcast"]).fill_null(False)


@dataclass(frozen=True)
class Dataset:
    """Simulated cascades and negative controls, with their ground truth."""

    posts: pl.DataFrame
    follows: pl.DataFrame | None
    truth: pl.DataFrame
    seed: int

    @classmethod
    def from_simulation(cls, graph: object, seed: int) -> Dataset:
        with hashtagdb.connect() as db:
            users = USERS if graph is None else None
            truth = db.simulate("lookalikes", graph=graph, users=users, seed=seed)
            posts = db.sql("select user_id, tag, posted_at from mentions order by all")
            follows = db.sql("select follower, followee from follows order by all")
        return cls(posts, follows, truth.select("tag", "kind"), seed)

    def measure_verdict_shares(self, paper: bool = False) -> dict[str, object]:
        """The share of each kind that is called spread, and of the spreading tags called external.

        The published estimator gives no verdicts, so its top tags stand for them.
        """
        with hashtagdb.connect() as db:
            db.load(self.posts, self.follows)
            tags = self.truth.join(db.rank(paper=paper), "tag", "left")
        spreading = tags.filter(kind="spreading")
        is_positive = (pl.col("rank") <= len(spreading)).fill_null(False) if paper else HAS_SPREAD
        positive_shares = dict(tags.group_by("kind").agg(is_positive.mean()).sort("kind").rows())
        external_share = None if paper else spreading["verdict"].eq_missing("external").mean()
        return {
            "spreading": positive_shares.pop("spreading"),
            "called_external": external_share,
        } | positive_shares


Experiment = Callable[[Dataset], Iterable[tuple[str, dict[str, object]]]]


def run_experiment(
    experiment: Experiment, graph: Path | None, seeds: Sequence[int]
) -> pl.DataFrame:
    return pl.DataFrame(
        {"seed": seed, "case": case} | shares
        for seed in seeds
        for case, shares in experiment(Dataset.from_simulation(graph, seed))
    )


def measure_lookalikes(dataset: Dataset) -> Iterator[tuple[str, dict[str, object]]]:
    yield "default", dataset.measure_verdict_shares()
    yield "paper, top 20", dataset.measure_verdict_shares(paper=True)
    dates = dataset.posts.with_columns(pl.col("posted_at").dt.truncate("1d"))
    yield "dates only", replace(dataset, posts=dates).measure_verdict_shares()


def measure_mutual_graph(dataset: Dataset) -> Iterator[tuple[str, dict[str, object]]]:
    """Make every edge mutual, so that edge direction cannot identify a local burst."""
    reversed_edges = dataset.follows.select(follower="followee", followee="follower")
    yield (
        "all mutual",
        Dataset.from_simulation(
            pl.concat([dataset.follows, reversed_edges]), dataset.seed
        ).measure_verdict_shares(),
    )


def measure_sampled_posts(dataset: Dataset) -> Iterator[tuple[str, dict[str, object]]]:
    for share in (0.5, 0.3, 0.1):
        sample = dataset.posts.sample(fraction=share, seed=dataset.seed)
        yield f"{share:.0%} of posts", replace(dataset, posts=sample).measure_verdict_shares()


def measure_inferred_graph(dataset: Dataset) -> Iterator[tuple[str, dict[str, object]]]:
    """No follows. A share of the edges each carry one repost without a tag, at a random time."""
    rng, times = np.random.default_rng(dataset.seed), dataset.posts["posted_at"]
    seconds = (times.max() - times.min()) // timedelta(seconds=1)
    for share in (1, 0.3, 0.1):
        edges = dataset.follows.sample(fraction=share, seed=dataset.seed)
        after = pl.Series(rng.integers(seconds, size=len(edges)))
        reposts = edges.select(
            user_id="follower",
            parent_user_id="followee",
            posted_at=times.min() + pl.duration(seconds=after),
        )
        posts = pl.concat([dataset.posts, reposts], how="diagonal")
        yield (
            f"reposts on {share:.0%} of edges",
            replace(dataset, posts=posts, follows=None).measure_verdict_shares(),
        )


def measure_placebo(posts: Path, follows: Path, seeds: Sequence[int]) -> pl.DataFrame:
    """Rank real adoptions at their true and at resampled times, without single-tag users."""
    with hashtagdb.connect() as db:
        db.load(posts)
        adoptions = db.sql(
            "select user_id, tag, min(posted_at) as posted_at from mentions"
            " group by all order by all"
        ).filter(pl.len().over("user_id") > 1)
    rows = []
    for seed in [None, *seeds]:
        with hashtagdb.connect() as db:
            db.load(
                adoptions if seed is None else resample_adoption_times(adoptions, seed), follows
            )
            shares = db.rank().select(
                tags=pl.len(), spread=HAS_SPREAD.mean(), p_below_5=(pl.col("p_value") < 0.05).mean()
            )
        case = "own times" if seed is None else "placebo"
        rows.append({"seed": seed, "case": case} | shares.row(0, named=True))
    return pl.DataFrame(rows)


def resample_adoption_times(adoptions: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Each adopter gets the time at which they adopted another of their tags, drawn at random.

    That keeps who adopted, and each user's own rhythm. `adoptions` is sorted by user.
    """
    index, count = pl.int_range(pl.len()).over("user_id"), pl.len().over("user_id")
    draws = pl.Series(np.random.default_rng(seed).random(len(adoptions)))
    other = (index + 1 + ((count - 1) * draws).floor().cast(pl.Int64)) % count
    rows = pl.int_range(pl.len()) - index + other
    return adoptions.with_columns(pl.col("posted_at").gather(rows))
