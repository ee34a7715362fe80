"""What the methods are judged against: each tag's relevance, where more is better."""

import polars as pl

from hashtagdb import hashtags
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.readers.lookup_tables import read_table
from hashtagdb.simulation.simulate import TRUTH

_HEADINGS = {
    "tag": ("tag", "hashtag", "tags", "hashtags", "meme"),
    "relevance": ("relevance", "rating", "ratings", "score"),
    "rank": ("rank", "position", "place", "order"),
    "rho": ("rho",),
    "epsilon": ("epsilon",),
}
_NUMBERS = [name for name in _HEADINGS if name != "tag"]


def read_truth(table: object, rate: str) -> pl.DataFrame:
    """The columns tag, relevance and row, from ratings, a reference order or true rates."""
    rows = read_table(table, _HEADINGS, optional=_NUMBERS, numeric=_NUMBERS)
    rows = rows.with_columns(hashtags.normalize_tags(rows["tag"]))
    _reject_rows(
        rows, ~pl.col("tag").is_first_distinct(), "the tag {tag!r} is there twice. Keep one."
    )
    preferred_columns = ("epsilon",) if rate == "epsilon" else ()
    filled = [
        name for name in (*preferred_columns, "relevance", "rank", rate) if rows[name].count()
    ]
    if not filled:
        raise HashtagDBError(
            "The truth needs a column of numbers headed relevance (more is better) or rank (1 is"
            " best)."
        )
    name = filled[0]
    rows, value = rows.select("tag", "row", value=name), pl.col("value")
    if name == "epsilon":  # a simulation gives one only for the tags that spread
        rows = rows.drop_nulls()
    _reject_rows(rows, value.is_null(), f"the {name} is empty. Fill it in, or remove the row.")
    _reject_rows(rows, value < 0, f"the {name} {{value:g}} is negative. Use a scale from 0 up.")
    if name == rate:
        _reject_rows(
            rows, value > 1, f"{name} is a rate from 0 to 1 (5% is 0.05), not {{value:g}}."
        )
    relevance = (-value).rank("max") if name == "rank" else value
    if rows["value"].n_unique() < 2:
        raise HashtagDBError(
            f"Every tag of the truth has the same {name}, so any order is as good as another."
            " Give at least two that differ."
        )
    return rows.select("tag", "row", relevance=relevance.cast(pl.Float64))


def read_simulated_truth(session: Session, rate: str) -> pl.DataFrame:
    rows = session.query_frame(f"from {TRUTH}").select("tag", relevance=rate).drop_nulls()
    if rows["relevance"].n_unique() < 2:
        raise HashtagDBError(
            f"The simulated tags do not differ in {rate}, so there is no order to find. Simulate"
            f" again with a range, such as --{rate} 0,0.01."
        )
    return rows.with_columns(row=pl.lit("simulated_truth"))


def require_known_tags(session: Session, truth: pl.DataFrame) -> None:
    unknown = truth.join(
        session.query_frame("from _store.tags"), "tag", "anti", maintain_order="left"
    )
    others = f", nor {len(unknown) - 1:,} more of the table's" if len(unknown) > 1 else ""
    _reject_rows(
        unknown,
        pl.lit(True),
        f"no post has the tag {{tag!r}}{others}. Correct it or remove the row; the view `tags`"
        " lists those that are loaded.",
    )


def _reject_rows(rows: pl.DataFrame, is_bad: pl.Expr, message: str) -> None:
    """Name the first bad row. The message may use its columns."""
    for row in rows.filter(is_bad).iter_rows(named=True):
        raise HashtagDBError(f"{row['row']}: {message.format(**row)}")
