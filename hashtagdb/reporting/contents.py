"""`report`: its options, and the collection of what it shows."""

from dataclasses import replace
from pathlib import Path

from attrs import field, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import define_analysis
from hashtagdb.analysis.options import (
    OUTPUT_GROUP,
    describe_option,
    wrap_parsers,
)
from hashtagdb.influence.options import InfluencerOptions
from hashtagdb.spread.formatting import NO_GRAPH
from hashtagdb.spread.options import RankOptions
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.analysis.scope import open_scope
lazy from hashtagdb.engine.output_files import parse_report_path
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.influence.rankings import compute_influencers
lazy from hashtagdb.reporting.pseudonyms import pseudonymize_explanations
lazy from hashtagdb.reporting.report import Contents, Report, render_report
lazy from hashtagdb.spread.attribution import NO_SPREAD
lazy from hashtagdb.spread.explain import explain_row, refit_rows
lazy from hashtagdb.spread.explanation import Explanation
lazy from hashtagdb.spread.full_ranking import get_full_ranking

EXPLAINED_TAGS = 10
LISTED_TAGS = 2000
SLICES = 30


def _parse_report_path(value: parsers.FilePath | None, _name: str = "output") -> Path:
    return parse_report_path(value or "")


@frozen(kw_only=True, field_transformer=wrap_parsers)
class ReportOptions(RankOptions):
    """The options of `report`."""

    output: Path | None = field(
        default=None,
        converter=_parse_report_path,
        metadata=describe_option(
            OUTPUT_GROUP,
            "FILE",
            "The HTML file to write.",
            details="It may replace an earlier report, and no other file.",
            affects_result=False,
        ),
        kw_only=False,
    )
    title: str | None = field(
        default=None,
        converter=parsers.parse_text,
        metadata=describe_option(
            OUTPUT_GROUP, "TEXT", "The heading of the page.", affects_result=False
        ),
    )
    tags: tuple[str, ...] | None = field(
        default=None,
        converter=parsers.parse_names,
        metadata=describe_option(
            OUTPUT_GROUP, "A,B", "Explain these tags.", affects_result=False, is_repeatable=True
        ),
    )
    top: int | None = field(
        default=None,
        converter=parsers.parse_integer,
        metadata=describe_option(
            OUTPUT_GROUP,
            "N",
            "Explain the first N tags.",
            affects_result=False,
            default=str(EXPLAINED_TAGS),
        ),
    )
    include_text: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            OUTPUT_GROUP,
            None,
            "Include the text of the most reposted posts.",
            details="Each has up to 500 characters.",
            affects_result=False,
        ),
    )
    pseudonymize: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            OUTPUT_GROUP,
            None,
            "Replace user ids and handles with pseudonyms.",
            details="Users become `User A`, `User B` and so on, and post ids and the `where`"
            " condition are omitted. In included text, @mentions get pseudonyms, links and"
            " email addresses become `[link]`, and any other word that is a loaded id or"
            " handle becomes `[name]`.",
            affects_result=False,
        ),
    )


@frozen(slots=False)
class _AttributionOptions(InfluencerOptions, RankOptions):
    """With the report's own model, so that the chart agrees with its spreaders."""


@define_analysis(ReportOptions, uses_calling_thread=True)
def create_report(engine: Engine, options: ReportOptions) -> tuple[Run, Report]:
    """Write one HTML file for a colleague, which works offline.

    Returns a `Report` with the whole ranking, and an explanation of the `tags` or the `top` ones.
    It needs the `report` extra.
    """
    render = render_report  # without the extra, this import fails before any work is done
    contents = engine.run_interruptibly(lambda: _collect_contents(engine, options))
    engine.report("Drawing", None)
    page = render(contents, options.title)
    if options.output:
        page.save(options.output)
    return contents.run, page


def _collect_contents(engine: Engine, options: ReportOptions) -> Contents:
    """`tags` and `top` choose the tags that are explained."""
    with open_scope(engine, options) as scope:
        session = scope.session
        run, ranking = get_full_ranking(scope, options)
        if scope.tags is None:
            chosen = ranking.head(options.top or EXPLAINED_TAGS)
        else:
            chosen = ranking.filter(pl.col("tag").is_in(scope.tags))[: options.top]
        listed = ranking.head(LISTED_TAGS)
        posts = session.fetch_frame("activity", tags=listed["tag"].to_list(), slices=SLICES)
        activity = posts.group_by("tag").agg(activity="posts")
        explanations: list[Explanation] = []
        for row in refit_rows(session, options, run, chosen).iter_slices(1):
            engine.report(f"Explaining {len(chosen):,} tag(s)", len(explanations) / len(chosen))
            explanations.append(explain_row(session, options, run, row))
        if not options.include_text:
            explanations = [_remove_text(each) for each in explanations]
        if options.pseudonymize:
            explanations = pseudonymize_explanations(session, explanations)
    influence = {
        each.tag: found
        for each in explanations
        if run.settings["graph"] != NO_GRAPH
        and (found := _score_influencers(engine, options, each))
    }
    listed = listed.join(activity, "tag", maintain_order="left")
    return Contents(run, ranking, listed, explanations, influence, options.pseudonymize)


def _remove_text(explained: Explanation) -> Explanation:
    originals = explained.originals.with_columns(text=pl.lit(None, pl.String))
    return replace(explained, originals=originals)


def _score_influencers(
    engine: Engine, options: RankOptions, explained: Explanation
) -> tuple[Run, pl.DataFrame] | None:
    """The result of `influencers`, or None if the tag has too few users or no influence."""
    if explained.verdict in NO_SPREAD:
        return None
    run, users = compute_influencers(
        engine, _AttributionOptions.from_shared(options, tag=explained.tag)
    )
    return (run, users) if len(users) >= options.min_users and run.settings.get("alpha") else None
