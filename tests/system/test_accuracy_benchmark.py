"""The command behind docs/accuracy.md still runs, and its placebo is one."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl

from hashtagdb.simulation.network import Network

BENCHMARK_DIRECTORY = Path(__file__).parents[2] / "benchmarks" / "accuracy"


def test_benchmark_prints_matching_model_and_baselines(tmp_path):
    Network.generate_graph(np.random.default_rng(0), 200).list_follows().write_csv(
        tmp_path / "graph.csv"
    )
    options = ["--only", "rho", "--seeds", "0", "--scenarios", "si"]
    printed = subprocess.check_output(
        [sys.executable, BENCHMARK_DIRECTORY, tmp_path / "graph.csv", *options], encoding="utf-8"
    )
    rows = [line.replace(" ", "").split("|") for line in printed.splitlines() if "| si " in line]
    ndcg = {row[2]: float(row[4]) for row in rows}
    assert [*ndcg] == ["continuous", "ipsi", "paper-ipsi", "cm", "nv", "count", "mastodon"]
    assert ndcg["ipsi"] > ndcg["cm"]


def test_placebo_resamples_times_within_user():
    resample_adoption_times = runpy.run_path(BENCHMARK_DIRECTORY / "verdicts.py")[
        "resample_adoption_times"
    ]
    users = np.repeat(np.arange(30), np.arange(30) % 4 + 2)
    adoptions = pl.DataFrame({"user_id": users}).with_row_index("posted_at")
    drawn = resample_adoption_times(adoptions, seed=0)["posted_at"].to_numpy()
    assert (users[drawn] == users).all()
    assert (drawn != np.arange(len(users))).all()
