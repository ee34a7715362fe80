"""The options of `rank` that the analyses built on a ranking share."""

from typing import Any, Self

from attrs import field, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import MODEL_GROUP, AnalysisOptions, describe_option, wrap_parsers
from hashtagdb.errors import HashtagDBError

CONTINUOUS = "continuous"
DISCRETE_MODELS = ("ipsi", "ipsi+", "ipsi+s")
MODELS = (CONTINUOUS, *DISCRETE_MODELS)
VERDICT_ORDER = ("viral", "broadcast", "unclear", "community", "external")
DEFAULT_LOOKBACK = 4
DEFAULT_DELTA = 0.7


def parse_model(value: str | None, name: str = "model") -> str:
    return parsers.parse_choice(value, name, MODELS)


def parse_delta(value: float | None, name: str = "delta") -> float:
    if (delta := parsers.convert_to_float(value)) is None or not 0 < delta < 1:
        raise HashtagDBError(
            f"{name} is the probability of reading the feed. It must be greater than 0 and less"
            f" than 1; got {value!r}."
        )
    return delta


def _parse_sample_rate(value: float | None, name: str = "sample_rate") -> float:
    if (rate := parsers.convert_to_float(value)) is None or not 0 < rate <= 1:
        raise HashtagDBError(
            f"{name} is the share of all posts that was collected. It must be greater than 0 and"
            f" at most 1, such as 0.1 for 10%; got {value!r}."
        )
    return rate


# Without slots, so that a class can extend both this class and `InfluencerOptions`.
@frozen(kw_only=True, slots=False, field_transformer=wrap_parsers)
class RankOptions(AnalysisOptions):
    """The options that determine a ranking."""

    model: str = field(
        default=CONTINUOUS,
        converter=parse_model,
        metadata=describe_option(
            MODEL_GROUP,
            "NAME",
            "continuous, ipsi, ipsi+ or ipsi+s.",
            details="[`continuous`](methods.md#the-continuous-model) learns each tag's response"
            " delays. In the [discrete models](methods.md#the-discrete-models) a post exposes"
            " followers for ever (`ipsi`) or for `lookback` steps (`ipsi+`), and in `ipsi+s` users"
            " can also adopt a tag again. `lookback`, `delta` or `paper` alone selects `ipsi+`.",
            default=CONTINUOUS,
        ),
    )
    step: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            MODEL_GROUP,
            "LENGTH",
            "The time step, such as 10min, 6h, 1d, 1w or 1mo.",
            details="It is the unit of `epsilon` and of timelines, and a discrete model's step. A"
            " period has at most a million steps.",
            default="from the data",
        ),
    )
    lookback: int = field(
        default=DEFAULT_LOOKBACK,
        converter=parsers.parse_integer,
        metadata=describe_option(
            MODEL_GROUP,
            "N",
            "For ipsi+: the steps in which a post exposes followers.",
            details="This is Δ, and includes the post's own step.",
            default=str(DEFAULT_LOOKBACK),
        ),
    )
    delta: float = field(
        default=DEFAULT_DELTA,
        converter=parse_delta,
        metadata=describe_option(
            MODEL_GROUP,
            "P",
            "For ipsi+: the probability of reading the feed in a step.",
            details="This is δ. Otherwise a user reads external media.",
            default=str(DEFAULT_DELTA),
        ),
    )
    paper: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            MODEL_GROUP,
            None,
            "Use the published estimator, without verdicts or intervals.",
            details="It orders tags by ρ, and mistakes news for spread.",
        ),
    )
    sample_rate: float = field(
        default=1.0,
        converter=_parse_sample_rate,
        metadata=describe_option(
            MODEL_GROUP,
            "P",
            "The share of all posts that was collected.",
            details="It is above 0 and at most 1. The continuous model corrects its estimates for"
            " it, and the other models reject it.",
        ),
    )

    @classmethod
    def from_arguments(cls, **arguments: Any) -> Self:
        """Parse `arguments`. Without `model`, `lookback`, `delta` or `paper` selects ipsi+."""
        discrete_names = [name for name in ("lookback", "delta") if arguments.get(name) is not None]
        if parsers.parse_boolean(arguments.get("paper") or False, "paper"):
            discrete_names.append("paper")
        if discrete_names and arguments.get("model") is None:
            arguments["model"] = "ipsi+"
        options = super().from_arguments(**arguments)
        if discrete_names and options.is_continuous:
            raise HashtagDBError(
                f"The model continuous has no {' or '.join(discrete_names)}. Leave"
                f" {'it' if len(discrete_names) == 1 else 'them'} out, or choose the model ipsi+."
            )
        if options.sample_rate < 1 and not options.is_continuous:
            raise HashtagDBError(
                f"sample_rate corrects only the model continuous, not {options.model}. Leave out"
                " sample_rate, or else model, lookback, delta and paper."
            )
        return options

    @property
    def is_continuous(self) -> bool:
        return self.model == CONTINUOUS

    def get_settings(self) -> dict[str, Any]:
        unused = {"lookback": None, "delta": None} if self.is_continuous else {}
        return super().get_settings() | unused
