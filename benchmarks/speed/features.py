"""Every feature through every interface that has it, at one size and at ten times that."""

import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import datasets
import polars as pl
from timing import Row, time_call, time_command

import hashtagdb

TAG = "tag49"  # the largest


class Feature(NamedTuple):
    command_line: str | None
    method: Callable[[hashtagdb.Database], object] | None
    query: str | None = None
    uses_stored_ranking: bool = False  # it builds on a stored ranking


def _build_rank_feature(model: str) -> Feature:
    return Feature(f"rank --model {model}", lambda db: db.rank(model), f"from spread('{model}')")


def _build_memes_feature(method: str) -> Feature:
    return Feature(
        f"memes --method {method}", lambda db: db.memes(method), f"from memes('{method}')"
    )


def _build_features(directory: Path) -> dict[str, Feature]:
    groups, page = directory / "groups.csv", directory / "report.html"
    pl.DataFrame({"tag": [f"tag{n}" for n in range(50)], "group": [*"ab"] * 25}).write_csv(groups)
    return {
        "info": Feature("info", lambda db: db.info()),
        **{
            f"rank {model}": _build_rank_feature(model)
            for model in ("continuous", "ipsi", "ipsi+", "ipsi+s")
        },
        "rank paper": Feature(
            "rank --paper", lambda db: db.rank(paper=True), "from spread(paper := true)"
        ),
        "rank, stored": Feature(
            "rank", lambda db: db.rank(), "from spread()", uses_stored_ranking=True
        ),
        **{
            macro: Feature(None, None, f"from {macro}('{TAG}')")
            for macro in ("tau", "adoption_exposures", "exposure", "cells", "influence_pairs")
        },
        "em_fit": Feature(None, None, f"select em_fit(list(c)) from cells('{TAG}') as c"),
        **{
            f"memes {method}": _build_memes_feature(method)
            for method in ("effective-te", "te", "pagerank")
        },
        "influencers": Feature(
            f"influencers {TAG}", lambda db: db.influencers(TAG), f"from influencers('{TAG}')"
        ),
        "baselines": Feature("baselines", lambda db: db.baselines(), "from baselines()"),
        "explain": Feature(f"explain {TAG}", lambda db: db.explain(TAG), uses_stored_ranking=True),
        "transmissions": Feature(
            f"transmissions {TAG}",
            lambda db: db.transmissions(TAG),
            f"from transmissions('{TAG}')",
            uses_stored_ranking=True,
        ),
        "trend": Feature("trend", lambda db: db.trend()),
        "groups": Feature(f"groups {groups}", lambda db: db.groups(groups)),
        "report": Feature(
            f"report --output {page}", lambda db: db.report(page), uses_stored_ranking=True
        ),
    }


def time_features(directory: Path, arguments: Namespace) -> Iterator[Row]:
    sizes = {}
    for size_factor in (1, 10):
        inputs = datasets.write_dataset(
            datasets.generate_cascades, directory, arguments.seed, size_factor * 2 * arguments.scale
        )
        loaded, ranked = (
            directory / f"loaded-{size_factor}.duckdb",
            directory / f"ranked-{size_factor}.duckdb",
        )
        time_command("load", loaded, *inputs)
        time_command("rank", shutil.copy(loaded, ranked))
        sizes[size_factor] = loaded, ranked

    for name, feature in _build_features(directory).items():
        if arguments.only not in name:
            continue
        small, large = (
            _time_interfaces(feature, files[feature.uses_stored_ranking])
            for files in sizes.values()
        )
        row: Row = {"feature": name}
        for interface in ("command", "Python", "SQL"):
            row |= {interface: small.get(interface), f"{interface} ×10": large.get(interface)}
        yield row | {"worst growth": max(large[each] / small[each] for each in small)}


def _time_interfaces(feature: Feature, file: Path) -> dict[str, float]:
    """Each on a copy of the file, so that none reuses what another stored."""
    copy_database = partial(shutil.copy, file, file.with_name("fresh.duckdb"))
    elapsed_seconds = {}
    if feature.command_line:
        name, *options = feature.command_line.split()
        elapsed_seconds["command"] = time_command(name, copy_database(), *options).seconds
    if feature.method:
        with hashtagdb.connect(copy_database()) as db:
            elapsed_seconds["Python"] = time_call(partial(feature.method, db))
    if feature.query:
        with hashtagdb.connect(copy_database()) as db:
            elapsed_seconds["SQL"] = time_call(partial(db.sql, feature.query))
    return elapsed_seconds
