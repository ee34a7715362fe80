"""Detects platform exports by their fields. Each format is one file in sql/formats/KIND/.

docs/formats.md describes those files.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hashtagdb import sql
from hashtagdb.readers.headers import normalize_column_name


@dataclass(frozen=True)
class Format:
    """An export format: its mapping query, and the metadata in that query's header."""

    name: str
    query: str
    # Any one of these field sets identifies the format, as does a match of `comment`.
    signatures: tuple[frozenset[str], ...]
    comment: str | None
    timezone: str | None
    hashtag_style: str | None

    @property
    def reads_json(self) -> bool:
        return "from cells" not in self.query

    @property
    def field_names(self) -> set[str]:
        """The columns that the query reads as `cell.name`."""
        return {name.strip('"') for name in re.findall(r'\bcell\.(\w+|"[^"]+")', self.query)}

    def score_match(self, names: Collection[str], comments: str) -> int:
        """Return the size of the largest signature in `names`, or whether `comments` match."""
        if self.comment:
            return bool(re.search(self.comment, comments))
        return max(
            (len(signature) for signature in self.signatures if signature.issubset(names)),
            default=0,
        )


def detect_format(
    kind: str, header: Sequence[str], is_json: bool, comments: str = ""
) -> Format | None:
    """Return the format of this `kind` that best matches `header` and `comments`, or None."""
    exact, normalized = set(header), set(map(normalize_column_name, header))
    scores = {
        each: each.score_match(exact if each.reads_json else normalized, comments)
        for each in list_formats(kind)
        if is_json or not each.reads_json
    }
    return max((each for each in scores if scores[each]), key=scores.__getitem__, default=None)


@cache
def list_formats(kind: str) -> list[Format]:
    directory = Path(sql.__file__).with_name("formats") / kind
    return [
        _parse_format(f"formats/{kind}/{file.stem}") for file in sorted(directory.glob("*.sql"))
    ]


def _parse_format(name: str) -> Format:
    query = sql.read(name)
    lines = re.findall(r"^-- (Format|Fields|Comment|Zone|Hashtags): (.+)$", query, re.MULTILINE)
    metadata = dict(lines)
    normalize_name = normalize_column_name if "from cells" in query else str
    signatures = tuple(
        frozenset(map(normalize_name, text.split())) for key, text in lines if key == "Fields"
    )
    return Format(
        metadata["Format"],
        query,
        signatures,
        metadata.get("Comment"),
        metadata.get("Zone"),
        metadata.get("Hashtags"),
    )
