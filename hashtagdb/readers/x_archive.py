"""Selects the data files of an X account archive, and reads its companion files."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError

ACCOUNT_FILE = "account.js"
_LONG_POSTS_FILE = "note-tweet.js"
COMPANION_FILES = (ACCOUNT_FILE, _LONG_POSTS_FILE)
_DATA_FILE_PATTERNS = {
    "posts": "tweets?|deleted-tweets?|community-tweet",
    "follows": "following|follower",
}


def is_data_file(name: str, kind: str) -> bool:
    """Return whether the archive member `name` contains data of this `kind`."""
    return re.fullmatch(rf"({_DATA_FILE_PATTERNS[kind]})(-part\d+)?\.js", name) is not None


def read_companions(session: Session, file: object, label: str) -> str:
    """Create the tables `archive_owner` and `long_posts` for `file`. Return the owner's id."""
    directory = Path(str(file)).parent
    notes_path = directory / _LONG_POSTS_FILE
    try:
        account = _read_entries(directory / ACCOUNT_FILE)[0]["account"]
        owner = {"owner_id": [str(account["accountId"])], "owner_handle": [account["username"]]}
        notes = _read_entries(notes_path) if notes_path.exists() else []
        long_posts = [(n["noteTweet"]["createdAt"], n["noteTweet"]["core"]["text"]) for n in notes]
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise HashtagDBError(
            f"{label} does not say whose it is, and the archive's {ACCOUNT_FILE} or"
            f" {_LONG_POSTS_FILE} beside it cannot be read. Give the whole archive, as a zip file"
            " or a directory."
        ) from error
    session.register_table("archive_owner", pl.DataFrame(owner))
    schema = {"written_at": pl.String, "long_text": pl.String}
    session.register_table("long_posts", pl.DataFrame(long_posts, schema, orient="row"))
    return str(account["accountId"])


def _read_entries(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8").partition("=")[2])
