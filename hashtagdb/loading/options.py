"""The options of a load."""

from collections.abc import Iterable

from attrs import asdict, field, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import (
    BaseOptions,
    describe_option,
    wrap_parsers,
)
from hashtagdb.errors import HashtagDBError

HASHTAG_STYLES = ("twitter", "weibo", "verbatim")
_FOLLOW_OPTIONS = (
    "follower_column",
    "followee_column",
    "since_column",
    "follower",
    "undirected",
    "reverse",
)
_SHARED_OPTIONS = ("timezone", "time_format", "encoding")
_NON_READER_OPTIONS = ("keep_columns", "strict", "replace", "unload")
INPUT_GROUP = "Input"
_COLUMN_GROUP = "Columns without a usual name"


def _parse_texts(
    value: parsers.FilePath | int | Iterable[parsers.FilePath | int] | None, _name: str = "value"
) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)


@frozen(kw_only=True, field_transformer=wrap_parsers)
class LoadOptions(BaseOptions):
    """The options of `load` that are stored in `loads.options`."""

    id_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            _COLUMN_GROUP,
            "NAME",
            "The id of the post; '' for none.",
            details="Each `_column` option takes a column's name, or its number in a file without"
            " a header.",
        ),
    )
    user_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The author."),
    )
    time_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The time of posting."),
    )
    text_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "Text to take hashtags from."),
    )
    tag_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "A tag, or a list of tags."),
    )
    parent_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The id of the reposted post."),
    )
    parent_user_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The author of the reposted post."),
    )
    followers_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The author's follower count."),
    )
    follower_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The user who follows."),
    )
    followee_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The user who is followed."),
    )
    since_column: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(_COLUMN_GROUP, "NAME", "The time when the follow began."),
    )
    keep_columns: tuple[str, ...] = field(
        default=(),
        converter=_parse_texts,
        metadata=describe_option(
            INPUT_GROUP, "A,B", "More columns for the view posts, to filter by.", is_repeatable=True
        ),
    )
    timezone: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            INPUT_GROUP,
            "ZONE",
            "The zone of times without an offset.",
            default="UTC, or that of the format",
        ),
    )
    time_format: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            INPUT_GROUP,
            "PATTERN",
            "'%d/%m/%Y', period or excel.",
            details="It is a strptime pattern, `period` for 1, 2, 3, or `excel` for day numbers.",
        ),
    )
    encoding: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            INPUT_GROUP,
            "NAME",
            "The encoding of text files, such as gb18030.",
            details="Unicode and Windows-1252 are detected.",
        ),
    )
    hashtag_style: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            INPUT_GROUP,
            "NAME",
            "twitter, weibo or verbatim.",
            details="`weibo` reads #topic#. `verbatim` takes URLs, topics or products from the"
            " tag column unchanged.",
            default="twitter, or that of the format",
        ),
    )
    tag_separator: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(INPUT_GROUP, "TEXT", "The separator of tags in the tag column."),
    )
    follower: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(INPUT_GROUP, "USER", "The user who follows a list of accounts."),
    )
    undirected: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(INPUT_GROUP, None, "Each edge goes both ways."),
    )
    reverse: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(INPUT_GROUP, None, "Swap follower and followee."),
    )
    replace: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            INPUT_GROUP,
            None,
            "First undo the earlier load of these files.",
            details="If a path has had several contents, only the current one is removed.",
        ),
    )
    unload: tuple[str, ...] = field(
        default=(),
        converter=_parse_texts,
        metadata=describe_option(
            INPUT_GROUP,
            "FILE",
            "Remove the rows that this file added.",
            details="It takes paths, or numbers from the view `sources`.",
            is_repeatable=True,
        ),
    )
    strict: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            INPUT_GROUP,
            None,
            "Fail if any row is invalid.",
            details="Otherwise such rows go to the view `rejects`.",
        ),
    )

    def __attrs_post_init__(self) -> None:
        if self.hashtag_style not in (None, *HASHTAG_STYLES):
            raise HashtagDBError(
                f"Unknown hashtag style {self.hashtag_style!r}."
                f" Choose from {', '.join(HASHTAG_STYLES)}."
            )
        for name in ("tag_separator", "follower"):
            if getattr(self, name) == "":
                raise HashtagDBError(
                    f"{format_flag(name)} is empty. Give it a value, or leave it out."
                )

    def get_reader_options(self, kind: str) -> dict[str, object]:
        """Return the options that are set and that affect how a source of this `kind` is read."""
        return {
            name: value
            for name, value in asdict(self).items()
            if value not in (None, False)
            and name not in _NON_READER_OPTIONS
            and (name in _SHARED_OPTIONS or (name in _FOLLOW_OPTIONS) == (kind == "follows"))
        }

    def get_named_columns(self, kind: str) -> dict[str, str]:
        """Return the values of the `_column` options for this `kind`, by role."""
        return {
            name.removesuffix("_column"): str(value)
            for name, value in self.get_reader_options(kind).items()
            if name.endswith("_column")
        }


def format_flag(name: str) -> str:
    """Return the command-line flag of the option `name`."""
    return f"--{name.replace('_', '-')}"
