"""Which hashtags spread from person to person, and which were only in the news.

import hashtagdb

with hashtagdb.connect("study.duckdb") as db:
    db.load(posts="posts.csv", follows="follows.csv")
    print(db.rank())
"""

from importlib import import_module
from typing import Any
lazy from importlib.metadata import version

from hashtagdb.errors import HashtagDBError, LockedError
lazy from hashtagdb.database import Database, Run, connect  # or --help waits for DuckDB
lazy from hashtagdb.spread.explanation import Explanation

__all__ = ["Database", "Explanation", "HashtagDBError", "LockedError", "Run", "connect"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return version("hashtagdb")
    if name == "charts":  # not in __all__, as it needs the report extra
        return import_module("hashtagdb.charts")
    raise AttributeError(f"module 'hashtagdb' has no attribute {name!r}")
