"""Each special join strategy of the discrete models beside the hash join, on the data it is for."""

import math
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import datasets
from timing import Row, time_call, time_command

import hashtagdb
from hashtagdb.spread import counting

# The dataset for each strategy, and the threshold that disables it when infinite.
STRATEGIES = {
    "hub aggregation": (datasets.generate_long_tail, "MIN_AVOIDED_SHARE"),
    "block join": (datasets.generate_paper_size, "MIN_BLOCK_JOIN_EXPOSURE_COUNT"),
}


def time_strategies(directory: Path, arguments: Namespace) -> Iterator[Row]:
    for name, (generator, threshold) in STRATEGIES.items():
        if arguments.only not in name:
            continue
        path = directory / f"{name}.duckdb"
        inputs = datasets.write_dataset(generator, directory, arguments.seed, arguments.scale)
        time_command("load", path, *inputs)
        with hashtagdb.connect(path, read_only=True) as db:
            seconds = time_call(lambda: db.rank(paper=True))
            with patch.object(counting, threshold, math.inf):
                hash_join_seconds = time_call(lambda: db.rank(paper=True))
        yield {"strategy": name, "seconds": seconds, "hash join seconds": hash_join_seconds}
