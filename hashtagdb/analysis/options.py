"""The option classes that analyses extend, and the metadata that describes an option."""

import inspect
from datetime import datetime
from typing import Any, NotRequired, Self, TypedDict, Unpack

from attrs import NOTHING, Attribute, field, fields, fields_dict, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.clock import PeriodNumber, TimeFormatter
from hashtagdb.errors import HashtagDBError

MODEL_GROUP = "Model"
FILTER_GROUP = "Period and filters"
OUTPUT_GROUP = "Output"
RESOURCE_GROUP = "Machines"
# These groups are listed last, in this order.
_GROUP_INDEXES = {FILTER_GROUP: 1, OUTPUT_GROUP: 2, RESOURCE_GROUP: 3}


class OptionDetails(TypedDict):
    """The optional metadata of an option.

    Attributes:
        details: More Markdown sentences, for the method's docstring and the manual.
        default: The default in words. If it is set, the default in the signature is None.
        affects_result: False excludes the option from `Run.settings` and the run's fingerprint.
        is_repeatable: The command takes the option several times. It also splits each value at
            commas, unless the metavar is FILE.
        reads_files: The value may name an input file, which `--output` must not overwrite.
    """

    details: NotRequired[str]
    default: NotRequired[str]
    affects_result: NotRequired[bool]
    is_repeatable: NotRequired[bool]
    reads_files: NotRequired[bool]


def describe_option(
    group: str, metavar: str | None, summary: str, **details: Unpack[OptionDetails]
) -> dict[str, Any]:
    """Return the metadata of an option's field.

    Args:
        group: The panel of `--help` that lists the option.
        metavar: The placeholder of the value in `--help`, or None for a flag.
        summary: One short sentence, which `--help` shows.
    """
    return {"group": group, "metavar": metavar, "summary": summary, **details}


def wrap_parsers(_options_type: type, options: list[Any]) -> list[Any]:
    """The `field_transformer` of every options class.

    It makes None select an option's default, and passes the option's name to its parser.
    """

    def wrap_parser(option: Any) -> Any:
        def parse_value(value: object) -> object:
            if option.default is not NOTHING and (value is None or value is option.default):
                return option.default
            return option.converter(value, option.name)

        accepted_type = option.converter.__annotations__["value"]
        metadata = option.metadata | {"accepted_type": accepted_type}
        return option.evolve(converter=parse_value, metadata=metadata)

    return [option if option.inherited else wrap_parser(option) for option in options]


def get_public_default(option: Attribute[Any]) -> object:
    """Return the default of `option` in the signatures of its method and its command."""
    if option.default is NOTHING:
        return inspect.Parameter.empty
    return None if "default" in option.metadata or option.default == () else option.default


@frozen
class BaseOptions:
    """The base of every options class. Each field is one option."""

    @classmethod
    def from_arguments(cls, **arguments: Any) -> Self:
        """Parse a user's `arguments`. Raise `HashtagDBError` if one is unknown or invalid."""
        names = fields_dict(cls)
        for name in arguments.keys() - names:
            raise HashtagDBError(f"Unknown option {name!r}. Choose from {', '.join(names)}.")
        return cls(**arguments)

    @classmethod
    def from_shared(cls, other: BaseOptions, **overrides: Any) -> Self:
        """Copy the options that `other` has in common with this class, except `tags` and `top`."""
        names = (fields_dict(cls).keys() & fields_dict(type(other))) - {"tags", "top"}
        return cls(**{name: getattr(other, name) for name in names} | overrides)

    @classmethod
    def list_fields(cls) -> list[Attribute[Any]]:
        """Return the fields by group. Within a group, a class's own precede inherited ones."""
        names = dict.fromkeys(
            name for base in cls.__mro__ for name in inspect.get_annotations(base)
        )
        options = [fields_dict(cls)[name] for name in names]
        return sorted(options, key=lambda option: _GROUP_INDEXES.get(option.metadata["group"], 0))

    def get_settings(self) -> dict[str, Any]:
        """Return the options that affect the result, by name."""
        return {
            option.name: getattr(self, option.name)
            for option in fields(type(self))
            if option.metadata.get("affects_result", True)
        }


@frozen(kw_only=True, field_transformer=wrap_parsers)
class FilterOptions(BaseOptions):
    """The period, posts and users that an analysis reads."""

    since: datetime | None = field(
        default=None,
        converter=parsers.parse_timestamp,
        metadata=describe_option(
            FILTER_GROUP,
            "TIME",
            "The start of the period, such as 2024-03-01.",
            details="It is in UTC unless it has an offset.",
            default="the first mention",
        ),
    )
    until: datetime | None = field(
        default=None,
        converter=parsers.parse_timestamp,
        metadata=describe_option(
            FILTER_GROUP,
            "TIME",
            "The first instant after the period.",
            details="With `2024-04-01` the period ends with March.",
            default="just after the last mention",
        ),
    )
    last: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            FILTER_GROUP,
            "LENGTH",
            "The length of the period, such as 7d.",
            details="It is counted back from `until` or the newest mention, and replaces `since`.",
        ),
    )
    where: str | None = field(
        default=None,
        converter=parsers.parse_condition,
        metadata=describe_option(
            FILTER_GROUP,
            "SQL",
            "A SQL condition on the view posts.",
            details="The result is as if no other post had been loaded.",
        ),
    )
    exclude_users: tuple[str, ...] = field(
        default=(),
        converter=parsers.parse_users,
        metadata=describe_option(
            FILTER_GROUP,
            "A,B",
            "Ids or handles to exclude, or a file of them.",
            details="Their posts and edges are excluded too. A `.txt`, `.csv` or `.tsv` file has"
            " one user per line, or a column such as `user_id` or `handle`.",
            is_repeatable=True,
            reads_files=True,
        ),
    )

    def __attrs_post_init__(self) -> None:
        if self.since and self.last:
            raise HashtagDBError("since and last both set the start of the period. Give only one.")
        if self.since and self.until and self.since >= self.until:
            time_formatter = TimeFormatter(isinstance(self.since, PeriodNumber))
            raise HashtagDBError(
                f"The period is empty: since ({time_formatter.format_timestamp(self.since)}) is not"
                " before until"
                f" ({time_formatter.format_timestamp(self.until)}). until itself is left out, so"
                " move it later."
            )


@frozen(kw_only=True, field_transformer=wrap_parsers)
class AnalysisOptions(FilterOptions):
    """The options of every analysis that scores tags or users."""

    min_users: int = field(
        default=10,
        converter=parsers.parse_integer,
        metadata=describe_option(FILTER_GROUP, "N", "Skip tags with fewer users in the period."),
    )
    seed: int = field(
        default=0,
        converter=parsers.parse_seed,
        metadata=describe_option(
            MODEL_GROUP,
            "N",
            "The seed of all random sampling.",
            details="A very large tag is fitted and tested on a sample of its users.",
        ),
    )
    tags: tuple[str, ...] | None = field(
        default=None,
        converter=parsers.parse_names,
        metadata=describe_option(
            OUTPUT_GROUP,
            "A,B",
            "Show only these tags.",
            details="A tag with too few users gets a row without a rank.",
            default="all",
            affects_result=False,
            is_repeatable=True,
        ),
    )
    top: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(
            OUTPUT_GROUP,
            "N",
            "Show only the first N rows.",
            details="It applies after filtering and sorting, and changes no value.",
            default="all; 20 in a terminal table",
            affects_result=False,
        ),
    )
    scheduler: str | None = field(
        default=None,
        converter=parsers.parse_address,
        metadata=describe_option(
            RESOURCE_GROUP,
            "URL",
            "Run on this Dask cluster: tcp://host:8786.",
            details="The result is the same on a [cluster](cluster.md).",
            affects_result=False,
        ),
    )
    partitions: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(
            RESOURCE_GROUP, "N", "Split the graph into N partitions on it.", affects_result=False
        ),
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.partitions and not self.scheduler:
            raise HashtagDBError("partitions splits the graph over a cluster. Give scheduler too.")


def require_no_tags(options: AnalysisOptions) -> None:
    """Raise `HashtagDBError` if `tags` is set for an analysis of a single `tag`."""
    if options.tags is not None:
        raise HashtagDBError("This is about one tag, so leave tags out.")
