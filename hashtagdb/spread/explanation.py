"""What `explain` returns."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from hashtagdb.analysis.runs import Run
from hashtagdb.spread.formatting import escape_control_characters, format_headline

_MARGIN_STEPS = 6


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Why a tag got its verdict. docs/explaining.md lists the tables' columns.

    Attributes:
        summary: One row: the tag's row of the ranking, and the shape of its largest cascade.
        evidence: The reasons, as sentences.
        timeline: Adoptions in each step: from followees, by other reposts, and external.
        exposure: The probability of adopting by number of exposing followees, observed and fitted.
            Empty where the follow graph is absent, or is not what carried the tag.
        exposure_step: The step of `exposure`, such as "10min".
        delays: The probability that a post wins over a follower, by the time since the post.
        first_users: The first to post the tag.
        spreaders: The users to whom most adoptions are traced.
        originals: The most reposted original posts, with their text where it was loaded.
        cascades: Each tree of adopters with its size, depth and structural virality.
        tree: Each member of a cascade, under their likeliest source.
        run: The settings and notes of the ranking.
    """

    summary: pl.DataFrame
    evidence: list[str]
    timeline: pl.DataFrame
    exposure: pl.DataFrame
    exposure_step: str
    delays: pl.DataFrame
    first_users: pl.DataFrame
    spreaders: pl.DataFrame
    originals: pl.DataFrame
    cascades: pl.DataFrame
    tree: pl.DataFrame
    run: Run

    @property
    def figures(self) -> dict[str, Any]:
        """`summary` by column name."""
        return self.summary.row(0, named=True)

    @property
    def tag(self) -> str:
        return str(self.summary["tag"].item())

    @property
    def verdict(self) -> str | None:
        verdict: str | None = self.summary["verdict"].item()
        return verdict

    def label_origins(self) -> dict[str, str]:
        """Return a label for each column of `timeline` that is a nonzero part of `adoptions`."""
        has_follows = self.run.settings["graph"] == "follows"
        is_tested = has_follows and self.verdict != "unclear"
        labels = {
            "followees": "followees" if has_follows else "inferred edges",
            "other_reposts": "other reposts" if has_follows else "reposts",
            "outside": "external" if is_tested else "no known source",
        }
        return {name: label for name, label in labels.items() if self.timeline[name].sum() >= 0.5}

    def slice_active_timeline(self, most: int) -> tuple[pl.DataFrame, int]:
        """The stretch of `timeline` around 99% of the adoptions, for drawing.

        Returns:
            At `most` so many rows, and the number of steps in each.
        """
        so_far = self.timeline["adoptions"].cum_sum()
        first, last = (int((so_far < share * so_far[-1]).sum()) for share in (0.005, 0.995))
        margin = max((last - first) // 4, _MARGIN_STEPS)
        steps = self.timeline[max(first - margin, 0) : last + margin + 1]
        each = math.ceil(len(steps) / most)
        slices = steps.group_by(slice=pl.int_range(pl.len()) // each, maintain_order=True)
        totals = pl.sum("adoptions", "network", "followees", "other_reposts", "outside")
        return slices.agg(pl.first("starts_at"), totals).drop("slice"), each

    def __repr__(self) -> str:
        lines = [f"#{self.tag}  {format_headline(self.verdict)}", *self.evidence]
        return "\n".join(map(escape_control_characters, lines))
