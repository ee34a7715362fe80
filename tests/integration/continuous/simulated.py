"""Running `simulate`, and ranking its data or a part of it beside the truth."""

from typing import NamedTuple

import polars as pl

import hashtagdb

IS_SPREADING_VERDICT = pl.col("verdict").is_in(["viral", "broadcast"])


class Simulation(NamedTuple):
    truth: pl.DataFrame
    posts: pl.DataFrame
    follows: pl.DataFrame

    def select_kinds(self, *kinds):
        truth = self.truth.filter(pl.col("kind").is_in(kinds))
        return Simulation(truth, self.posts.join(truth, "tag", "semi"), self.follows)


def run_simulation(scenario="confounders", **options):
    with hashtagdb.connect() as db:
        truth = db.simulate(scenario, **options)
        posts = db.sql("select user_id, tag, posted_at from mentions order by all")
        return Simulation(truth, posts, db.sql("from follows order by all"))


def rank_simulation(simulation, time_format=None, **options):
    """The ranking joined to the truth, whose columns get the suffix _true, and the run's notes."""
    with hashtagdb.connect() as db:
        db.load(simulation.posts, simulation.follows, time_format=time_format)
        ranking = db.rank(**options)
        return ranking.join(simulation.truth, "tag", suffix="_true"), db.last_run.notes


def compute_ratios(rows, column):
    """Each estimate over its true value."""
    ratios = rows[column] / rows[f"{column}_true"]
    assert not ratios.has_nulls()
    return ratios


def compute_share_errors(rows):
    return rows["network_share"] - rows["network_share_true"]
