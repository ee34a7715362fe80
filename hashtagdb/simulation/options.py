"""The options of `simulate`."""

from attrs import field, fields, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import (
    BaseOptions,
    describe_option,
    wrap_parsers,
)
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.options import DEFAULT_LOOKBACK

SCENARIOS = ("si", "si+", "sis", "lookalikes", "confounders", "demo")
DISCRETE_SCENARIOS = SCENARIOS[:3]
USERS, MIN_USERS = 2000, 100
MAX_DAYS = 10_000

Rates = float | str | tuple[float, float]
Delays = parsers.Duration | tuple[parsers.Duration, parsers.Duration]


def _parse_scenario(value: str | None, name: str = "scenario") -> str:
    return parsers.parse_choice(str(value).lower().removeprefix("simul-"), name, SCENARIOS)


def _parse_user_count(value: int | None, name: str = "users") -> int:
    return parsers.parse_integer(value, name, minimum=MIN_USERS)


def _parse_day_count(value: int | None, name: str = "days") -> int:
    return parsers.parse_integer(value, name, minimum=2)


def _parse_rate(value: object, name: str) -> float:
    if (rate := parsers.convert_to_float(value)) is None or not 0 <= rate <= 1:
        raise HashtagDBError(f"{name} is a rate from 0 to 1 (5% is 0.05), not {value!r}.")
    return rate


def _parse_rate_range(value: Rates | None, name: str = "value") -> tuple[float, float]:
    """Return the minimum and maximum of one rate or a pair of rates."""
    bounds = parsers.split_values(value)
    if len(bounds) not in (1, 2):
        raise HashtagDBError(f"{name} takes one rate or a range, such as 0.01,0.1, not {value!r}.")
    rates = [_parse_rate(bound, name) for bound in bounds]
    return min(rates), max(rates)


def _parse_delays(value: Delays | None, name: str = "delay") -> tuple[str, ...]:
    """Return one duration or the two bounds of a range, as text for SQL to parse."""
    bounds = parsers.split_values(value)
    if len(bounds) not in (1, 2):
        raise HashtagDBError(
            f"{name} must be one length of time or a range, such as 5min,2h; got {value!r}."
        )
    return tuple(map(parsers.parse_duration, bounds))


@frozen(kw_only=True, field_transformer=wrap_parsers)
class SimulationOptions(BaseOptions):
    """The options of `simulate`."""

    scenario: str = field(
        default="si+",
        converter=_parse_scenario,
        metadata=describe_option(
            "Tags",
            "NAME",
            "si, si+, sis, lookalikes, confounders or demo.",
            details="The first three are Kim and Seo's. `lookalikes` has cascades among news,"
            " heavy posters, niches and local bursts. `confounders` has cascades with"
            " lognormal delays among broadcasts, news, live events and habits. `demo` has"
            " ten tags with descriptive names.",
        ),
        kw_only=False,
    )
    graph: object = field(
        default=None,
        converter=parsers.accept_table,
        metadata=describe_option(
            "Graph",
            "FILE",
            "Another database, or a file of follows.",
            details="In Python it may be an open database or a data frame. `confounders` adds"
            " follows to its copy of the graph, and rejects a database that already has"
            " follows.",
            reads_files=True,
            default="the loaded follows, or a generated graph",
        ),
    )
    users: int | None = field(
        default=None,
        converter=_parse_user_count,
        metadata=describe_option(
            "Graph", "N", "The size of a generated graph.", default=str(USERS)
        ),
    )
    spreading: int = field(
        default=20,
        converter=parsers.parse_integer,
        metadata=describe_option(
            "Tags",
            "N",
            "The number of tags that spread.",
            details="Four times as many are of the other kinds.",
        ),
    )
    days: int = field(
        default=50,
        converter=_parse_day_count,
        metadata=describe_option("Tags", "N", "The length of the period."),
    )
    lookback: int = field(
        default=DEFAULT_LOOKBACK,
        converter=_parse_day_count,
        metadata=describe_option(
            "Tags",
            "N",
            "In si+ and sis, the days that a post exposes followers.",
            details="They include the day of the post.",
        ),
    )
    rho: tuple[float, float] | None = field(
        default=None,
        converter=_parse_rate_range,
        metadata=describe_option(
            "Tags",
            "P,P",
            "The spread rate, or its range such as 0.01,0.1.",
            default="a range that suits the graph's density",
        ),
    )
    epsilon: tuple[float, float] = field(
        default=(0, 0),
        converter=_parse_rate_range,
        metadata=describe_option(
            "Tags",
            "P,P",
            "The external rate, or its range.",
            details="It is the daily probability of adopting a spreading tag from outside the"
            " network.",
            default="0",
        ),
    )
    delay: tuple[str, ...] | None = field(
        default=None,
        converter=_parse_delays,
        metadata=describe_option(
            "Tags",
            "LENGTH",
            "The median response delay, or its range such as 5min,2h.",
            details="It applies to `confounders` and `lookalikes`, and is drawn log-uniformly for"
            " each tag.",
            default="minutes to hours",
        ),
    )
    seed: int = field(
        default=0,
        converter=parsers.parse_seed,
        metadata=describe_option("Tags", "N", "The seed of the graph and the posts."),
    )

    def __attrs_post_init__(self) -> None:
        if self.days > MAX_DAYS:
            raise HashtagDBError(f"days can be at most {MAX_DAYS:,}, not {self.days:,}.")
        if self.delay and self.scenario in DISCRETE_SCENARIOS:
            raise HashtagDBError(
                f"The scenario {self.scenario} runs in whole days and has no delay. Leave delay"
                " out, or choose the scenario confounders or lookalikes."
            )
        if self.scenario == "demo":
            for each in fields(type(self)):
                if (
                    each.name not in ("scenario", "graph", "seed")
                    and getattr(self, each.name) != each.default
                ):
                    raise HashtagDBError(f"The demo takes only a seed. Leave {each.name} out.")
