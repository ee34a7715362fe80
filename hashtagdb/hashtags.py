"""Patterns that find hashtags in text or in a tag column, and their normalization.

The rules for text are twitter-text's. The patterns are RE2, for DuckDB.
"""

import polars as pl

_LETTER = r"\pL\pM"
# Digits, and the joiners and word-internal punctuation of Persian, Hebrew, Japanese, Tibetan,
# Catalan and others.
_INNER = (
    r"\p{Nd}_\x{200c}\x{200d}\x{a67e}\x{5be}\x{5f3}\x{5f4}\x{ff5e}\x{301c}"
    r"\x{309b}\x{309c}\x{30a0}\x{30fb}\x{3003}\x{f0b}\x{f0c}\x{b7}"
)
_CHARACTER = f"[{_LETTER}{_INNER}]"
_URL = (
    r"(?:(?i:https?)://[\w.:@-]+|(?:[a-zA-Z0-9-]+\.)+[a-zA-Z]{2,}(?::\d+)?)"
    r"[/?][!#-;=?-\[\]_a-z|~\x{c0}-\x{24f}\x{400}-\x{4ff}]*"
)

# A URL, or a run of hash signs and tags with the characters that touch it.
_CANDIDATE = f"{_URL}|[&{_LETTER}{_INNER}]?(?:[#＃]{_CHARACTER}*)+(?:://)?"
# The tag of a candidate that has one. An emoji's variation selector may come before the sign;
# after the sign it makes the keycap emoji.
_HASHTAG = (
    rf"^(?:[^/]*[#＃\x{{fe0e}}\x{{fe0f}}])?[#＃]"
    rf"((?:[{_INNER}]+[{_LETTER}]|[\pL\p{{Mc}}]){_CHARACTER}*)$"
)

_TOPIC = r"#([^#\s](?:[^#\n]{0,62}[^#\s])?)#"
# By style: the pattern of a candidate, and that of the tag in it.
TEXT_PATTERNS = {"twitter": (_CANDIDATE, _HASHTAG), "weibo": (_TOPIC, _TOPIC)}

_SIGN = rf"[{_LETTER}{_INNER}\pN\p{{So}}]"
_WORD = rf"{_SIGN}(?:{_SIGN}|[+.-]|['’&]{_SIGN})*"
_ITEM = rf"""['"]?[#＃]?{_WORD}['"]?"""
_GAP = r"[\s\pZ,;|，、#＃]"
_ITEMS = f"{_GAP}*(?:{_ITEM}(?:{_GAP}+{_ITEM})*{_GAP}*)?"
_QUOTED = r"""'[^']*'|"[^"]*\""""
TAG_FIELD_PATTERNS = {
    "word_pattern": _WORD,
    "phrase_pattern": f"{_WORD}(?: {_WORD})*",
    "list_pattern": rf"{_ITEMS}|\[{_ITEMS}\]|\({_ITEMS}\)|\{{{_ITEMS}\}}",
    "quoted_pattern": _QUOTED,
    # As Python, NumPy and R print a list.
    "quoted_list_pattern": rf"c?[\[({{]\s*(?:u?(?:{_QUOTED})[\s,]*)*[\])}}]|character\(0\)",
}


def normalize_tags(raw_tags: pl.Series) -> pl.Series:
    """Return the stored form of `raw_tags`: NFKC, in lower case, without the hash sign."""
    stripped = raw_tags.str.replace_all(r"^[\s#＃]+|\s+$", "")
    return stripped.str.normalize("NFKC").str.to_lowercase()
