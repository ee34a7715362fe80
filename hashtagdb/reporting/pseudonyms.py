"""Replace the user ids and handles in explanations with pseudonyms."""

import re
from collections.abc import Iterable
from dataclasses import replace
from string import ascii_uppercase

import polars as pl

from hashtagdb.engine.session import Session
from hashtagdb.spread.explanation import Explanation

# A URL can contain a handle, or redirect to a profile.
_LINK = r"(?a:\b[a-z][a-z0-9+.-]*://|\b[\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}/|@[\w-]+\.\w))\S*"


def pseudonymize_explanations(
    session: Session, explanations: list[Explanation]
) -> list[Explanation]:
    """Return `explanations` without ids or handles. A user has one pseudonym in all of them."""
    text = "\n".join(text for each in explanations for text in each.originals["text"].drop_nulls())
    names = session.fetch_frame("names_in_text", text=text)["name"].to_list() if text else []
    pseudonyms = _Pseudonyms(names)
    explanations = [pseudonyms.replace_users(each) for each in explanations]
    return [pseudonyms.replace_text(each) for each in explanations]


class _Pseudonyms:
    """Pseudonyms in order of first use, so that none is a function of the name that it replaces."""

    def __init__(self, names_in_text: Iterable[str]) -> None:
        self._by_key: dict[str, str] = {}
        self._keys_by_name: dict[str, str] = {}
        self._names_in_text = {*names_in_text}

    def replace_users(self, explained: Explanation) -> Explanation:
        """Replace `user_id` in the tables that a report lists, and clear every other name."""
        return replace(
            explained,
            first_users=self._replace_columns(explained.first_users),
            spreaders=self._replace_columns(explained.spreaders),
            originals=self._replace_columns(explained.originals),
            cascades=_clear_names(explained.cascades),
            tree=_clear_names(explained.tree),
        )

    def replace_text(self, explained: Explanation) -> Explanation:
        """Replace the links, @mentions, ids and handles in the text of `originals`."""
        longest_first = sorted(
            {*self._names_in_text, *self._keys_by_name} - {""}, key=len, reverse=True
        )
        names = "|".join([*map(re.escape, longest_first), "(?!)"])
        pattern = re.compile(
            rf"(?P<link>{_LINK})|[@＠](?P<mention>(?:{names}|\w)(?:[\w.@-]*\w)?)"
            rf"|(?<![a-z0-9])(?:{names})(?![a-z0-9])",
            re.IGNORECASE,
        )
        texts = [
            text and pattern.sub(self._replace_match, text) for text in explained.originals["text"]
        ]
        originals = explained.originals.with_columns(text=pl.Series(texts, dtype=pl.String))
        return replace(explained, originals=originals)

    def _replace_columns(self, table: pl.DataFrame) -> pl.DataFrame:
        pseudonyms = [self._register_user(*user) for user in table["user_id", "handle"].iter_rows()]
        return _clear_names(table).with_columns(user_id=pl.Series(pseudonyms, dtype=pl.String))

    def _register_user(self, user_id: str | None, handle: str | None) -> str | None:
        """Return the pseudonym of a user, or None if both arguments are None."""
        if (key := user_id or handle) is None:
            return None
        for name in filter(None, (user_id, handle)):
            self._keys_by_name.setdefault(name.lstrip("@").lower(), key)
        return self._get_pseudonym(key)

    def _replace_match(self, match: re.Match[str]) -> str:
        if name := match["mention"]:
            return (
                f"@{self._get_pseudonym(self._keys_by_name.get(name.lower(), f'@{name.lower()}'))}"
            )
        # A handle can be a common word, which a pseudonym in its position would reveal.
        return "[link]" if match["link"] else "[name]"

    def _get_pseudonym(self, key: str) -> str:
        if key not in self._by_key:
            self._by_key[key] = f"User {_format_letters(len(self._by_key))}"
        return self._by_key[key]


def _clear_names(table: pl.DataFrame) -> pl.DataFrame:
    columns = {"user_id", "handle", "post_id"} & {*table.columns}
    return table.with_columns(pl.lit(None, pl.String).alias(name) for name in columns)


def _format_letters(index: int) -> str:
    """A, B, …, Z, AA, AB, … for `index` 0, 1, …. Digits could be mistaken for a user id."""
    quotient, remainder = divmod(index, len(ascii_uppercase))
    return (_format_letters(quotient - 1) if quotient else "") + ascii_uppercase[remainder]
