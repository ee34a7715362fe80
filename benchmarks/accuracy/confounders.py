"""The default model's estimates and verdicts in the scenario `confounders`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from verdicts import HAS_SPREAD, USERS

import hashtagdb

OPTIONS = {
    "15min in 40 days": {"delay": "15min", "days": 40},
    "1h in 3 years": {"delay": "1h", "days": 1095},
    "10min to 1d in 14 days": {"delay": "10min,1d", "days": 14},
    "1d in 7 days": {"delay": "1d", "days": 7},
}


def measure_cases(graph: Path | None, seeds: Sequence[int]) -> pl.DataFrame:
    rows = []
    for seed in seeds:
        for case, options in OPTIONS.items():
            with hashtagdb.connect() as db:
                users = USERS if graph is None else None
                truth = db.simulate("confounders", graph=graph, users=users, seed=seed, **options)
                rankings = {case: db.rank()}
                if options["days"] == 40:
                    rankings |= dict(_rank_incomplete_data(db, seed))
            rows += [
                {"seed": seed, "case": name} | _summarize_errors(truth, ranking)
                for name, ranking in rankings.items()
            ]
    return pl.DataFrame(rows)


def _rank_incomplete_data(db: hashtagdb.Database, seed: int) -> Iterator[tuple[str, pl.DataFrame]]:
    posts = db.sql("select user_id, tag, posted_at from mentions order by all")
    follows = db.sql("from follows order by all")
    is_collected = (pl.col("posted_at").dt.epoch("s") // (8 * 3600)).hash(seed) % 10 > 0
    for name, some_posts, some_follows, sample_rate in (
        ("a third of the lists", posts, follows.filter(pl.col("follower").hash(seed) % 3 == 0), 1),
        ("outages", posts.filter(is_collected), follows, 1),
        ("50% of the posts", posts.sample(fraction=0.5, seed=seed), follows, 0.5),
        ("20% of the posts", posts.sample(fraction=0.2, seed=seed), follows, 0.2),
    ):
        with hashtagdb.connect() as incomplete:
            incomplete.load(some_posts, some_follows)
            yield name, incomplete.rank(sample_rate=sample_rate)


def _summarize_errors(truth: pl.DataFrame, ranking: pl.DataFrame) -> dict[str, object]:
    tags = truth.join(ranking, "tag", "left", suffix="_fitted")
    cascades = tags.filter(kind="spreading").select(
        found=HAS_SPREAD.mean(),
        rho_error=(pl.col("rho_fitted") / pl.col("rho") - 1).abs().median(),
        coverage=pl.col("rho").is_between("rho_low", "rho_high").mean(),
        delay_error=(pl.col("median_delay_fitted") / pl.col("median_delay") - 1).abs().median(),
        share_error=(pl.col("network_share_fitted") - pl.col("network_share")).abs().mean(),
    )
    others = tags.filter(~pl.col("kind").is_in(["spreading", "broadcast"]))
    return cascades.row(0, named=True) | {
        "broadcasts": tags.filter(kind="broadcast")["verdict"].eq_missing("broadcast").mean(),
        "false_alarms": others.select(HAS_SPREAD.mean()).item(),
    }
