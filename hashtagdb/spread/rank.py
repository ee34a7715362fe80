"""`rank` and `spread()`: the rows of a ranking that `verdict`, `sort` and `top` select."""

from attrs import field, fields, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import Macro, define_analysis
from hashtagdb.analysis.options import OUTPUT_GROUP, describe_option, wrap_parsers
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.columns import RANKING_ROW, convert_delay_to_duration
from hashtagdb.spread.options import CONTINUOUS, VERDICT_ORDER, RankOptions, parse_model
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.spread.ranking import compute_ranking

# Every other column is sorted with its largest value first.
_ASCENDING_COLUMNS = ("rank", "tag", "verdict", "p_value", "q_value", "median_delay", "converged")


def _parse_verdicts(value: parsers.Names | None, name: str = "verdict") -> tuple[str, ...]:
    verdicts = parsers.parse_names(value, name)
    return tuple(parsers.parse_choice(each, name, VERDICT_ORDER) for each in verdicts)


def _parse_sort_column(value: str | None, name: str = "sort") -> str:
    columns = tuple(definition.split()[0] for definition in RANKING_ROW.split(","))
    return parsers.parse_choice(str(value).replace("-", "_"), name, columns)


@frozen(kw_only=True, field_transformer=wrap_parsers)
class SelectionOptions(RankOptions):
    """`RankOptions` with a positional `model`, and the row filter and order of `rank`."""

    model: str = field(
        default=CONTINUOUS,
        converter=parse_model,
        metadata=fields(RankOptions).model.metadata,
        kw_only=False,
    )
    verdict: tuple[str, ...] | None = field(
        default=None,
        converter=_parse_verdicts,
        metadata=describe_option(
            OUTPUT_GROUP,
            "A,B",
            "Show only tags with these verdicts.",
            default="all",
            affects_result=False,
            is_repeatable=True,
        ),
    )
    sort: str | None = field(
        default=None,
        converter=_parse_sort_column,
        metadata=describe_option(
            OUTPUT_GROUP,
            "COLUMN",
            "Order the rows by this column, such as users.",
            details="Any [result column](ranking.md#result-columns) works, and nulls come last."
            " `rank`, `tag`, `p_value`, `q_value`, `median_delay` and `converged` ascend, `verdict`"
            " runs from `viral` to `external`, and the others descend.",
            default="rank",
            affects_result=False,
        ),
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.paper and self.verdict is not None:
            raise HashtagDBError("paper gives no verdicts to filter by. Omit verdict or paper.")


def select_ranking(engine: Engine, options: SelectionOptions) -> tuple[Run, pl.DataFrame]:
    """Compute or reuse the ranking, then filter, sort and truncate it. Ties keep rank order."""
    run, rows = compute_ranking(engine, options)
    if options.verdict is not None:
        rows = rows.filter(pl.col("verdict").is_in(options.verdict))
    if options.sort is not None:
        key = pl.col(options.sort)
        rows = rows.sort(
            key.cast(pl.Enum(VERDICT_ORDER)) if options.sort == "verdict" else key,
            descending=options.sort not in _ASCENDING_COLUMNS,
            nulls_last=True,
            maintain_order=True,
        )
    return run, rows[: options.top]


_MACRO = Macro(
    name="spread",
    columns=RANKING_ROW,
    released_parameters="model step lookback delta paper min_users since until last where"
    " exclude_users seed tags top scheduler partitions sample_rate verdict sort",
    compute=select_ranking,
)


@define_analysis(SelectionOptions, macros=[_MACRO])
def rank_tags(engine: Engine, options: SelectionOptions) -> tuple[Run, pl.DataFrame]:
    """Rank tags by how fast they spread from follower to follower.

    Returns one row per tag, those that spread first. `last_run` has the settings and notes.
    """
    run, rows = select_ranking(engine, options)
    return run, convert_delay_to_duration(rows)
