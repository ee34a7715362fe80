"""The options of `evaluate`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Self

from attrs import field, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import (
    MODEL_GROUP,
    OUTPUT_GROUP,
    AnalysisOptions,
    describe_option,
    wrap_parsers,
)
from hashtagdb.errors import HashtagDBError
from hashtagdb.influence.options import METHODS as MEME_METHODS
from hashtagdb.spread.options import (
    CONTINUOUS,
    DEFAULT_DELTA,
    DISCRETE_MODELS,
    MODELS,
    RankOptions,
    parse_delta,
)
lazy from hashtagdb.charts.evaluation import parse_chart_path

PAPER = "paper-"
BASELINES = ("cm", "nv", "count", "mastodon")
SPREAD_METHODS = (*MODELS, *(PAPER + model for model in DISCRETE_MODELS))
METHODS = (*SPREAD_METHODS, *BASELINES, *MEME_METHODS)
LOOKBACKS = (2, 4, 8)  # compared on held-out steps
DEFAULT_K, DEFAULT_RATE = (10,), "rho"
_TRUTH_GROUP = "Truth and methods"


def _parse_list[Item](
    value: object, name: str, parse_item: Callable[[Any, str], Item]
) -> tuple[Item, ...]:
    """Return the distinct items of one value, a list or comma-separated text."""
    items = [parse_item(each, name) for each in parsers.split_values(value)]
    if not items:
        raise HashtagDBError(f"{name} is an empty list. Give a value, or leave it out.")
    return tuple(dict.fromkeys(items))


def _parse_methods(value: parsers.Names | None, name: str = "methods") -> tuple[str, ...]:
    return _parse_list(value, name, partial(parsers.parse_choice, choices=METHODS))


def _parse_integers(
    value: int | str | Iterable[int] | None, name: str = "value"
) -> tuple[int, ...]:
    return _parse_list(value, name, parsers.parse_integer)


def _parse_steps(
    value: parsers.Duration | Iterable[parsers.Duration] | None, name: str = "step"
) -> tuple[str, ...]:
    return _parse_list(value, name, parsers.parse_duration)


def _parse_rate(value: str | None, name: str = "rate") -> str:
    return parsers.parse_choice(value, name, ("rho", "epsilon"))


def _parse_chart_path(value: parsers.FilePath | None, _name: str = "chart") -> Path:
    return parse_chart_path(value or "")


@frozen(kw_only=True, field_transformer=wrap_parsers)
class EvaluationOptions(AnalysisOptions):
    """The options of `evaluate`."""

    truth: object = field(
        default=None,
        converter=parsers.accept_table,
        metadata=describe_option(
            _TRUTH_GROUP,
            "FILE",
            "A table with the columns tag, and relevance or rank.",
            details="A simulated database has its own truth.",
            affects_result=False,
            reads_files=True,
        ),
        kw_only=False,
    )
    methods: tuple[str, ...] = field(
        default=(),
        converter=_parse_methods,
        metadata=describe_option(
            _TRUTH_GROUP,
            "A,B",
            "Compare only these methods, such as ipsi+,count.",
            details="They are `continuous`; `ipsi`, `ipsi+` and `ipsi+s`, also as published, such"
            " as `paper-ipsi+`; `cm`, `nv`, `count` and `mastodon`; and the methods of"
            " [`memes`](influence.md).",
            default="all that the data allows",
        ),
    )
    k: tuple[int, ...] = field(
        default=DEFAULT_K,
        converter=_parse_integers,
        metadata=describe_option(
            _TRUTH_GROUP,
            "N,N",
            "The number of top tags that nDCG and precision judge.",
            details="A list such as `5,10,20` gives rows for each.",
            default=str(*DEFAULT_K),
        ),
    )
    rate: str = field(
        default=DEFAULT_RATE,
        converter=_parse_rate,
        metadata=describe_option(
            _TRUTH_GROUP, "NAME", "Order the tags by rho, or by the external rate epsilon."
        ),
    )
    held_out: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            _TRUTH_GROUP, None, "Use held-out posts, and ignore a simulated truth."
        ),
    )
    step: tuple[str, ...] = field(
        default=(),
        converter=_parse_steps,
        metadata=describe_option(
            MODEL_GROUP,
            "LENGTH",
            "The time step, such as 6h; with no truth, a list.",
            default="from the data",
        ),
    )
    lookback: tuple[int, ...] = field(
        default=(),
        converter=_parse_integers,
        metadata=describe_option(MODEL_GROUP, "N", "As in rank; with no truth, a list."),
    )
    delta: float = field(
        default=DEFAULT_DELTA,
        converter=parse_delta,
        metadata=describe_option(
            MODEL_GROUP,
            "P",
            "The probability of reading the feed in a step.",
            default=str(DEFAULT_DELTA),
        ),
    )
    min_posts: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(MODEL_GROUP, "N", "As in memes."),
    )
    chart: Path | None = field(
        default=None,
        converter=_parse_chart_path,
        metadata=describe_option(
            OUTPUT_GROUP,
            "FILE",
            "Also draw the result in this .svg or .png file.",
            details="It needs the `report` extra.",
            affects_result=False,
        ),
    )

    @classmethod
    def from_arguments(cls, **arguments: Any) -> Self:
        """Parse `arguments`. Reject `lookback` and `delta` if `continuous` is the only method."""
        options = super().from_arguments(**arguments)
        if options.methods == (CONTINUOUS,):
            RankOptions.from_arguments(
                model=CONTINUOUS,
                lookback=next(iter(options.lookback), None),
                delta=arguments.get("delta"),
            )
        return options

    def build_rank_options(self, **overrides: Any) -> RankOptions:
        """Return the options of `rank` with the first `step` and `lookback`, and `overrides`."""
        first_values = {
            name: next(iter(getattr(self, name)), None) for name in ("step", "lookback")
        }
        return RankOptions.from_shared(self, **first_values | overrides)
