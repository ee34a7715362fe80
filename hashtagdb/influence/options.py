"""The options of `memes` and `influencers`."""

from collections.abc import Iterable

from attrs import field, fields, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import (
    AnalysisOptions,
    describe_option,
    require_no_tags,
    wrap_parsers,
)
from hashtagdb.errors import HashtagDBError

METHODS = ("effective-te", "te", "followers", "pagerank", "dynamic", "diffusion", "attributed")

SLOTS, WIDTHS, TRIALS, MIN_POSTS = 100, (1, 10, 20), 10, 2  # the paper's
MAX_WIDTHS = 8  # a history is one byte
MAX_SAMPLES = 2000


_METHOD_GROUP = "Method"
_TRIAL_GROUP = "Randomized trials"
_BIN_GROUP = "Bins of the method te"


def _parse_share(value: float | None, name: str = "value") -> float:
    if (share := parsers.convert_to_float(value)) is None or not 0 < share <= 1:
        raise HashtagDBError(
            f"{name} is a share, above 0 and at most 1 (5% is 0.05), not {value!r}."
        )
    return share


def _parse_method(value: str | None, name: str = "method") -> str:
    return parsers.parse_choice(str(value).replace("_", "-"), name, METHODS)


def _parse_widths(value: str | Iterable[int] | None, name: str = "widths") -> tuple[int, ...]:
    widths = parsers.split_values(value)
    if not 1 <= len(widths) <= MAX_WIDTHS:
        raise HashtagDBError(
            f"{name} takes 1 to {MAX_WIDTHS} bin widths, such as 1,10,20, not {value!r}."
        )
    return tuple(parsers.parse_integer(width, f"Each of {name}") for width in widths)


@frozen(kw_only=True, field_transformer=wrap_parsers)
class MemeOptions(AnalysisOptions):
    """The options of `memes`."""

    method: str | None = field(
        default=None,
        converter=_parse_method,
        metadata=describe_option(
            _METHOD_GROUP,
            "NAME",
            f"{', '.join(METHODS)}.",
            details="`effective-te` measures how well a user's posts predict those of their"
            " followers, beyond chance. `te` is He, Zheng and Zeng's transfer entropy."
            " `attributed` counts the adoptions attributed to the user. The others are"
            " baselines.",
            default="effective-te",
        ),
        kw_only=False,
    )
    min_posts: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(
            _METHOD_GROUP,
            "N",
            "Score only users with this many posts of the tag.",
            details="`influencers` says how many users it excluded. `attributed` scores every"
            " user.",
            default=f"1 for effective-te, otherwise {MIN_POSTS}",
        ),
    )
    theta: float = field(
        default=0.7,
        converter=_parse_share,
        metadata=describe_option(
            _METHOD_GROUP,
            "P",
            "The share of influence that defines α.",
            details="α is the smallest share of users that holds it.",
        ),
    )
    sample: float = field(
        default=1.0,
        converter=_parse_share,
        metadata=describe_option(
            _TRIAL_GROUP,
            "P",
            "Keep each post with this probability.",
            details="It applies before `min_posts`. The paper uses 0.05.",
            default="all posts",
        ),
    )
    trials: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(
            _TRIAL_GROUP,
            "N",
            "The number of samples to average.",
            details="They are drawn by `seed`.",
            default=str(TRIALS),
        ),
    )
    response_window: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            _METHOD_GROUP,
            "LENGTH",
            "For effective-te: the maximum delay of a response, such as 1h.",
            default="chosen per tag",
        ),
    )
    slots: int = field(
        default=SLOTS,
        converter=parsers.parse_integer,
        metadata=describe_option(
            _BIN_GROUP, "N", "For te: the number of equal slots in the period.", default=str(SLOTS)
        ),
    )
    widths: tuple[int, ...] = field(
        default=WIDTHS,
        converter=_parse_widths,
        metadata=describe_option(
            _BIN_GROUP,
            "A,B",
            "For te: the bins of a user's history, in slots.",
            details="There are at most 8, the latest first. Together they must be shorter than"
            " the period.",
            default=",".join(map(str, WIDTHS)),
        ),
    )
    oversample: int = field(
        default=1,
        converter=parsers.parse_integer,
        metadata=describe_option(
            _BIN_GROUP,
            "N",
            "For te: the number of samples per slot.",
            details="Slots × oversample is at most 2,000.",
            default="1",
        ),
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        method = self.method or "effective-te"
        if method != "te" and (self.slots, self.widths, self.oversample) != (SLOTS, WIDTHS, 1):
            raise HashtagDBError(
                f"slots, widths and oversample are the bins of the method te, and {method} has"
                " none. Choose te, or leave them out."
            )
        if method != "effective-te" and self.response_window is not None:
            raise HashtagDBError("response_window belongs to the method effective-te alone.")
        if self.method == "attributed" and self.sample < 1:
            raise HashtagDBError("The method attributed needs all the posts. Leave sample out.")
        if sum(self.widths) >= self.slots:
            raise HashtagDBError(
                f"The widths add up to {sum(self.widths)} slots, and the whole period has"
                f" {self.slots}. Give narrower widths or more slots."
            )
        if self.slots * self.oversample > MAX_SAMPLES:
            raise HashtagDBError(
                f"slots × oversample is {self.slots * self.oversample:,}, and the limit is"
                f" {MAX_SAMPLES:,}. Lower one of them."
            )

    @property
    def trial_count(self) -> int:
        """Trials on all the data would be alike, so one is enough."""
        return 1 if self.sample == 1 else self.trials or TRIALS

    @property
    def preferred_method(self) -> str:
        """`method`, or the default for data with follows, reposts or replies."""
        return self.method or "effective-te"

    def get_min_posts(self, method: str) -> int:
        """The number of posts of a tag that a user needs to be scored by `method`."""
        if method == "attributed":
            return 1
        return self.min_posts or (1 if method == "effective-te" else MIN_POSTS)


@frozen(kw_only=True, field_transformer=wrap_parsers)
class InfluencerOptions(MemeOptions):
    """The options of `influencers` and `influence_pairs()`."""

    tag: str = field(
        converter=parsers.parse_tag,
        metadata=describe_option(_METHOD_GROUP, "TAG", "The tag, such as '#metoo'."),
        kw_only=False,
    )
    method: str | None = field(
        default=None,
        converter=_parse_method,
        metadata=fields(MemeOptions).method.metadata | {"default": "attributed"},
        kw_only=False,
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        require_no_tags(self)

    @property
    def preferred_method(self) -> str:
        """The default is `attributed`, unless an option is set that does not apply to it."""
        if self.method or self.min_posts or self.response_window or self.trials or self.sample < 1:
            return super().preferred_method
        return "attributed"
