"""Loading each format, at one size and at ten times that.

Platform exports are the tests' samples, repeated with new ids. Tables are generated.
"""

import json
import re
import shutil
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import datasets
import polars as pl
from timing import Row, time_call, time_command

import hashtagdb

SAMPLES = Path(__file__).parents[2] / "tests/integration/loading/cases"
EXPORTS = (
    "twitter-v1",
    "twitter-v2-pages",
    "twitter-v2-flat",
    "twarc-csv",
    "x-archive-tweets",
    "zeeschuimer",
    "4cat-csv",
    "snscrape-jsonl",
    "snscrape-csv",
    "rtweet-csv",
    "bluesky-jetstream",
    "bluesky-follows",
    "mastodon-statuses",
    "weibo-search-csv",
    "twarc2-following",
)
COPIES = 4000
# Digits in the middle of a post's id, and letters at the start of a name.
_POST_ID = re.compile(r"(?<!\d)(\d{2})\d{6}(\d{8,11})(?!\d)")
_NAME = re.compile(r"(?<=did:plc:)[a-z]+?example|(?<=\b41)0000(?=00\d\d\b)")


def time_formats(directory: Path, arguments: Namespace) -> Iterator[Row]:
    rows: dict[str, Row] = {}
    for size_factor, label in ((1, ""), (10, " ×10")):
        (size_directory := directory / str(size_factor)).mkdir()
        scale = size_factor * arguments.scale
        files = {name: _write_export(name, size_directory, int(COPIES * scale)) for name in EXPORTS}
        for name, (kind, file) in (
            files | _write_tables(size_directory, arguments.seed, scale)
        ).items():
            if arguments.only not in name:
                continue
            row = rows.setdefault(name, {"format": name})
            row[f"command{label}"] = time_command(
                "load", size_directory / "a.duckdb", f"--{kind}", file
            ).seconds
            with hashtagdb.connect(size_directory / "b.duckdb") as db:
                row[f"Python{label}"] = time_call(partial(db.load, **{kind: file}))
                row[f"rows{label}"] = db.info()[kind].item()
            for database in size_directory.glob("*.duckdb"):
                database.unlink()
    for row in rows.values():
        yield row | {"growth": row["Python ×10"] / row["Python"]}


def _write_export(name: str, directory: Path, copies: int) -> tuple[str, Path]:
    case = shutil.copytree(SAMPLES / f"format-{name}", directory / name)
    metadata = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    file = case / metadata["file"]
    text = file.read_text(encoding="utf-8").strip()
    if file.suffix == ".csv":
        head, body = text.split("\n", 1)
        head, separator, tail = head + "\n", "\n", "\n"
    elif file.suffix in (".js", ".json"):
        head, body = text.removesuffix("]").split("[", 1)
        head, separator, tail = head + "[", ",", "]"
    else:
        head, body, separator, tail = "", text, "\n", "\n"
    records = (_replace_ids(body, copy) for copy in range(copies))
    file.write_text(head + separator.join(records) + tail, encoding="utf-8")
    return metadata["load"], file


def _replace_ids(records: str, copy: int) -> str:
    records = _POST_ID.sub(rf"\g<1>{copy:06}\g<2>", records)
    return _NAME.sub(lambda name: f"{name[0]}{copy}", records)


def _write_tables(directory: Path, seed: int, scale: float) -> dict[str, tuple[str, Path]]:
    datasets.write_dataset(datasets.generate_cascades, directory, seed, scale)
    posts = pl.read_parquet(directory / "posts.parquet").select(
        "user_id",
        created_at=pl.col("posted_at").dt.replace_time_zone(None),
        text=pl.format("The boat leaves from the north pier again #{}", "tag"),
    )
    posts.write_csv(directory / "posts.csv")
    posts.write_csv(directory / "posts.csv.gz", compression="gzip")
    posts.write_ndjson(directory / "posts.jsonl")
    posts.write_excel(directory / "posts.xlsx")
    follows = pl.read_parquet(directory / "follows.parquet")
    follows.write_csv(directory / "follows.csv")
    follows.write_csv(directory / "follows.txt", separator=" ", include_header=False)
    files = sorted([*directory.glob("posts.*"), *directory.glob("follows.*")])
    return {file.name: (file.name.split(".")[0], file) for file in files}
