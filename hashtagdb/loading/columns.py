"""Assigns the columns of a source to roles, such as user and time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hashtagdb.errors import HashtagDBError
from hashtagdb.loading import formats
from hashtagdb.loading.options import LoadOptions, format_flag
from hashtagdb.readers.headers import (
    HANDLE_NAMES,
    USER_NAMES,
    clear_numeric_names,
    normalize_column_name,
)

_TIMES = "createdat timestamp datetime time ts date"
# The default names of each role. Those after a semicolon apply only if no earlier one is present.
_POST_NAMES = {
    "user": USER_NAMES,
    "time": f"postedat {_TIMES} day; created createdutc publishedat timestampms period"
    " tweettime posttime createtime dateutc timeutc datetimeutc timestamputc",
    "text": "fulltext; text; content body tweet message tweettext",
    "tag": "tag hashtag tags hashtags; entitieshashtags",
    "id": "postid tweetid statusid; idstr; id",
    "parent": "retweetedstatusidstr; parentid retweetid retweetedid retweetstatusid repostof"
    " retweetedstatusid retweettweetid",
    "parent_user": "retweetedstatususeridstr; parentuserid parentuser retweetuserid"
    " retweeteduserid retweetedstatususerid",
    "parent_handle": "retweetscreenname retweetedusername retweeteduser",
    "parent_kind": "parentkind; isretweet isrepost",
    "via": "viaid viauri",
    "reply": "inreplytostatusidstr; inreplytostatusid replytostatusid inreplytotweetid"
    " inreplytoid replytoid replyto",
    "reply_user": "inreplytouseridstr; inreplytouserid replytouserid",
    "reply_handle": "inreplytoscreenname replytoscreenname inreplytousername replieduser",
    "quote": "quotedstatusidstr; quotedstatusid quotedtweetid quotetweetid quotedid quoteid"
    " quotedtweettweetid",
    "quote_user": "quoteduserid quoteuserid quotedstatususeridstr",
    "quote_handle": "quotedscreenname quotedusername quoteduser",
    "handle": HANDLE_NAMES,
    "lang": "lang; language tweetlanguage languageguess",
    "followers": "followerscount followercount userfollowerscount userfollowercount"
    " authorfollowerscount authorfollowercount accountfollowerscount reportedfollowers"
    " authorpublicmetricsfollowerscount userpublicmetricsfollowerscount"
    " publicmetricsfollowerscount; userfollowers authorfollowers numfollowers nfollowers"
    " numberoffollowers; followers",
}
_FOLLOWER = "follower followerid"
_FOLLOWEE = "followee followeeid followed followedid following followingid follows friend friendid"
# The endpoints are matched as a pair, because `user` can be the follower or the followee.
_EDGE_NAMES = (
    (_FOLLOWER, _FOLLOWEE),
    (_FOLLOWER, "user userid"),
    ("user userid", _FOLLOWEE),
    ("source sourceid src", "target targetid dst dest destination"),
    ("from fromid fromnodeid fromuser", "to toid tonodeid touser"),
    ("0", "1"),  # the default column names of a data frame
    ("1", "2"),
)
_ACCOUNT_LIST_NAMES = (
    f"{_FOLLOWEE}; accountaddress; userid accountid idstr; id; user; {HANDLE_NAMES}; 1"
)
_SINCE_NAMES = f"since; followedat; {_TIMES}"
_REQUIRED = {"posts": ("user", "time"), "follows": ("follower", "followee")}
_ROLES_WITH_OPTION = (*_REQUIRED["posts"], *_REQUIRED["follows"], "text", "tag", "id", "since")
_PARENT_ROLES_WITH_OPTION = ("parent", "parent_user")
BUILT_IN_COLUMNS = ("handle", "lang", "text")


@dataclass(frozen=True)
class ColumnIndexes:
    """The indexes of the selected columns in the source's header."""

    roles: dict[str, int]
    extra_columns: dict[str, int]
    time_of_day_index: int | None  # the time of day, where it has a column beside the date


class ColumnMatcher:
    """Matches headers against the columns that a load expects for one `kind` of input."""

    def __init__(self, kind: str, options: LoadOptions) -> None:
        self.kind, self.options = kind, options
        self.named = options.get_named_columns(kind)
        self.extra_columns = options.keep_columns if kind == "posts" else ()
        self.owner = options.follower if kind == "follows" else None
        self._required = _REQUIRED[kind][bool(self.owner) :]

    @property
    def uses_column_numbers(self) -> bool:
        """Whether an option selects a column by number, as in a file without a header."""
        return any(map(str.isdecimal, self.named.values()))

    def matches_header(self, header: Sequence[str], is_json: bool = False) -> bool:
        """Return whether `header` matches an export format or has all required roles."""
        if formats.detect_format(self.kind, header, is_json):
            return True
        matches = self._match_roles(clear_numeric_names(header))
        return all(matches.get(role) for role in self._required)

    def score_header(self, header: Sequence[str]) -> tuple[int, ...]:
        """Return a sort key that is greatest for the most likely header row."""
        matches = self._match_roles(clear_numeric_names(header))
        matched_roles = [role for role in matches if matches[role]]
        return (
            self.matches_header(header),
            len(set(matched_roles) & set(self._required)),
            len(matched_roles),
        )

    def describe_missing_column(
        self, header: Sequence[str], label: str, mapped: Collection[str] = ()
    ) -> str:
        """Return an error message for the first column that `header` lacks, or an empty string."""
        matches = self._match_roles(header)
        names = [name for name in header if name]
        listing = f"Its columns are: {', '.join(names[:60])}{', …' * (len(names) > 60)}."
        if not names:
            listing = "Its columns have no names."
        requested = [
            (name, format_flag(f"{role}_column")) for role, name in self.named.items() if name
        ]
        for name, option in requested + [(name, "--keep-columns") for name in self.extra_columns]:
            if not _find_columns(name, header):
                return f"{label} has no column {name!r}, given as {option}. {listing}"
        matched_roles = {role for role in matches if matches[role]} | (
            set(mapped) - set(self.named)
        )
        for role in self._required:
            if role not in matched_roles:
                hint = f"Name the right one with --{role}-column, by number if there is no header"
                if role == "follower":
                    hint += ". If the file lists whom one account follows, name it with --follower"
                return f"{label} has no {role} column. {listing} {hint}."
        if self.kind == "posts" and matched_roles.isdisjoint(("text", "tag")):
            return (
                f"{label} has no tag column and no text column. {listing}"
                " Name one with --tag-column or --text-column."
            )
        return ""

    def select_columns(
        self,
        header: Sequence[str],
        is_time_of_day_column: Sequence[bool],
        label: str,
        mapped: Collection[str],
        uses_only_named_columns: bool,
    ) -> ColumnIndexes:
        """Assign the columns of `header` to roles. Raise `HashtagDBError` if that is ambiguous.

        A column named by an option takes precedence, then the roles `mapped` by a format, then the
        default names. A missing required column is also an error.
        """
        if message := self.describe_missing_column(header, label, mapped):
            raise HashtagDBError(message)
        matches = {
            role: indexes
            for role, indexes in self._match_roles(header).items()
            if indexes and (role in self.named or not (uses_only_named_columns or role in mapped))
        }
        if self.owner and "follower" in matches:
            raise HashtagDBError(f"{label} names its own followers. Leave out --follower.")
        times = matches.get("time", matches.get("since", []))
        time_of_day_indexes = [index for index in times if is_time_of_day_column[index]]
        time_of_day_index = (
            time_of_day_indexes[0] if len(times) == 2 and len(time_of_day_indexes) == 1 else None
        )
        if time_of_day_index is not None:
            times.remove(time_of_day_index)
        for role, indexes in matches.items():
            if len(indexes) > 1 and role in _ROLES_WITH_OPTION + _PARENT_ROLES_WITH_OPTION:
                raise HashtagDBError(
                    f"{label} has several columns that could be the {role.replace('_', ' ')}:"
                    f" {', '.join(header[i] for i in indexes)}."
                    f" Name the right one with {format_flag(f'{role}_column')}."
                )
        extra_columns = {
            name.strip().lower(): _find_columns(name, header)[0] for name in self.extra_columns
        }
        return ColumnIndexes(
            {role: indexes[0] for role, indexes in matches.items()},
            {name: index for name, index in extra_columns.items() if name not in BUILT_IN_COLUMNS},
            time_of_day_index,
        )

    def _match_roles(self, header: Sequence[str]) -> dict[str, list[int]]:
        normalized_header = [normalize_column_name(name) for name in header]

        def match_role(role: str, default_names: str) -> list[int]:
            if role in self.named:
                return _find_columns(self.named[role], header)
            for names in map(str.split, default_names.split(";")):
                if indexes := [i for i, name in enumerate(normalized_header) if name in names]:
                    return indexes
            return []

        if self.kind == "posts":
            return {
                role: match_role(role, default_names) for role, default_names in _POST_NAMES.items()
            }
        if self.owner:
            # In a list of accounts, a date is the account's creation time, not the follow time.
            default_names = {
                "follower": _FOLLOWER,
                "followee": _ACCOUNT_LIST_NAMES,
                "since": "since; followedat",
            }
            return {role: match_role(role, names) for role, names in default_names.items()}
        pairs = [
            (match_role("follower", one), match_role("followee", other))
            for one, other in _EDGE_NAMES
        ]
        follower, followee = next((p for p in pairs if all(p) and p[0] != p[1]), pairs[0])
        return {
            "follower": follower,
            "followee": followee,
            "since": match_role("since", _SINCE_NAMES),
        }


def is_handle_name(column: str) -> bool:
    return normalize_column_name(column).endswith(("handle", "screenname", "username"))


def is_time_of_day(field: object) -> bool:
    return re.match(r"\s*\d\d?:\d\d", str(field)) is not None


def _find_columns(name: str, header: Sequence[str]) -> list[int]:
    """Return the indexes of `name` in `header`. An empty `name` matches none, to disable a role."""
    if not name:
        return []
    exact = [i for i, column in enumerate(header) if column == name]
    return exact or [
        i
        for i, column in enumerate(header)
        if normalize_column_name(column) == normalize_column_name(name)
    ]
