"""He, Zheng and Zeng's (2016) experiments on real posts: their Tables 8 to 11."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

import hashtagdb
from hashtagdb import Database, similarity

TAG_COUNT, TRIALS = 10, 10
RATES, DEFAULT_RATE = (0.01, 0.05, 0.1, 0.15, 0.2), 0.05
METHODS = ("te", "effective-te")


def measure_sampling_rates(posts: Path, follows: Path, seeds: Sequence[int]) -> pl.DataFrame:
    """The order at each sampling rate, against that by posts and against that at the highest rate.

    The paper's reference is each site's own list of popular tags; the count of posts stands in.
    """
    rows = []
    with _load_top_tags(posts, follows) as (db, tags):
        for seed in seeds:
            for method in METHODS:
                scores = {
                    rate: _score_memes(db, tags, method, rate, seed)["score"].fill_null(0)
                    for rate in RATES
                }
                rows += [
                    {
                        "seed": seed,
                        "method": method,
                        "rate": f"{rate:.0%}",
                        "kendall_tau": similarity.concordance(scores[rate], tags["posts"]),
                        "edit": similarity.alignment(scores[rate], tags["posts"]),
                        "kendall_to_20%": similarity.concordance(scores[rate], scores[RATES[-1]]),
                    }
                    for rate in RATES
                ]
    return pl.DataFrame(rows)


def measure_correlations(posts: Path, follows: Path, seeds: Sequence[int]) -> pl.DataFrame:
    """Pearson's correlation of the score with α, with β, and with the users that were scored."""
    with _load_top_tags(posts, follows) as (db, tags):
        return pl.concat(
            _score_memes(db, tags, method, DEFAULT_RATE, seed).select(
                seed=seed,
                method=pl.lit(method),
                **{name: pl.corr("score", name) for name in ("alpha", "beta", "users")},
            )
            for seed in seeds
            for method in METHODS
        )


@contextmanager
def _load_top_tags(posts: Path, follows: Path) -> Iterator[tuple[Database, pl.DataFrame]]:
    """A database of only the most posted tags, as the paper's were."""
    with hashtagdb.connect() as full_database:
        full_database.load(posts)
        tags = full_database.sql(
            "select tag, posts from tags order by posts desc, tag limit ?", [TAG_COUNT]
        )
        mentions = full_database.sql(
            "select user_id, tag, posted_at from mentions where tag in ? order by all",
            [tags["tag"].to_list()],
        )
    with hashtagdb.connect() as db:
        db.load(mentions, follows)
        yield db, tags


def _score_memes(
    db: Database, tags: pl.DataFrame, method: str, rate: float, seed: int
) -> pl.DataFrame:
    rows = db.memes(method, sample=rate, trials=TRIALS, seed=seed)
    return tags.join(rows, "tag", "left", maintain_order="left")
