"""The one pipeline behind `memes` and `influencers`, in Python, SQL and the command line."""

from typing import Any

from attrs import evolve
lazy import polars as pl

from hashtagdb.analysis.definition import Macro, define_analysis
from hashtagdb.errors import HashtagDBError
from hashtagdb.influence.options import InfluencerOptions, MemeOptions
lazy from hashtagdb.analysis.runs import AnalysisResult, Run, get_or_compute_run
lazy from hashtagdb.analysis.scope import Scope, open_scope
lazy from hashtagdb.engine.session import Engine, Session
lazy from hashtagdb.influence import notes, scoring

MAX_PAIRS = 10_000_000
_RELEASED_PARAMETERS = (
    "method min_posts theta sample trials response_window slots widths oversample min_users since"
    " until last where exclude_users seed tags top scheduler partitions"
)


def compute_memes(engine: Engine, options: MemeOptions) -> tuple[Run, pl.DataFrame]:
    """Score every tag that is large enough, or find that done, and return the rows asked for."""
    with open_scope(engine, options) as scope:
        run, rows = get_or_compute_run("memes", scope, options, lambda: _score_tags(scope, options))
        if scope.tags is not None:
            method = scoring.resolve_method(scope, options)
            min_posts = options.get_min_posts(method)
            asked = scoring.fetch_tag_sizes(scope.session, min_posts, scope.tags).sort("tag")
            small = asked.join(rows, on="tag", how="anti", maintain_order="left")
            unranked = small.select("tag", "users", method=pl.lit(method))
            rows = pl.concat(
                [rows.filter(pl.col("tag").is_in(scope.tags)), unranked], how="diagonal"
            )
    return run, rows[: options.top]


def compute_influencers(engine: Engine, options: InfluencerOptions) -> tuple[Run, pl.DataFrame]:
    """Score the members of one tag, however few they are."""
    with open_scope(engine, MemeOptions.from_shared(options, tags=(options.tag,))) as scope:
        [tag] = scope.tags or []
        options = evolve(options, tag=tag)
        run, rows = get_or_compute_run(
            "influencers", scope, options, lambda: _score_users(scope, options)
        )
    return run, rows[: options.top]


def compute_pairs(engine: Engine, options: InfluencerOptions) -> tuple[None, pl.DataFrame]:
    """Who influences whom on one tag, the strongest pair first. These are not stored."""
    options = evolve(options, method=options.method or "effective-te")
    if not options.preferred_method.endswith("te") or options.sample < 1:
        raise HashtagDBError("influence_pairs takes the method te or effective-te, and no sample.")
    with open_scope(engine, MemeOptions.from_shared(options, tags=(options.tag,))) as scope:
        session, method = scope.session, scoring.resolve_method(scope, options)
        size = scoring.fetch_tag_sizes(session, options.get_min_posts(method), scope.tags)
        values = scoring.build_kernel_parameters(session, options, method)
        if method == "te":
            values["top"] = _count_pairs(size["users"].item(), options.top)
        scoring.select_trial(session, options, 0)
        scoring.select_posters(scope.executor, options, method, size["tag_key"].to_list())
        session.set_parameters(**values)
        session.bind_relation("pairs", f"{method.replace('-', '_')}_pairs")
        return None, session.fetch_frame("named_pairs", method=method)[: options.top]


_MEMES_MACRO = Macro(
    name="memes", results_table="meme_results", released_parameters=_RELEASED_PARAMETERS
)
_INFLUENCERS_MACRO = Macro(
    name="influencers", results_table="influencer_results", released_parameters=_RELEASED_PARAMETERS
)
_PAIRS_MACRO = Macro(
    name="influence_pairs",
    columns="source varchar, target varchar, bits double, responses bigint, expected double,"
    " p_value double, method varchar",
    released_parameters=_RELEASED_PARAMETERS,
    compute=compute_pairs,
)


@define_analysis(MemeOptions, macros=[_MEMES_MACRO])
def rank_memes(engine: Engine, options: MemeOptions) -> tuple[Run, pl.DataFrame]:
    """Rank tags by how much influence their users carry.

    Returns one row per tag, the highest score first. A tag's score is the mean influence of its
    scored users, and `min_users` counts only those. `last_run` has the settings and notes.
    """
    return compute_memes(engine, options)


@define_analysis(InfluencerOptions, macros=[_INFLUENCERS_MACRO, _PAIRS_MACRO])
def rank_influencers(engine: Engine, options: InfluencerOptions) -> tuple[Run, pl.DataFrame]:
    """Rank the users who drive one tag.

    The default `method` becomes `effective-te` if `min_posts`, `sample`, `trials` or
    `response_window` is set, and `te` if there are no follows, reposts or replies.

    Returns one row per scored user, the most influential first. Under `attributed`, `descendants`
    counts the adoptions at any depth below the user. Under `effective-te`, `significant` marks
    the users whose score exceeds chance.
    """
    return compute_influencers(engine, options)


def _score_tags(scope: Scope, options: MemeOptions) -> AnalysisResult:
    session, method = scope.session, scoring.resolve_method(scope, options)
    sizes = scoring.fetch_tag_sizes(session, options.get_min_posts(method), None)
    large = sizes.filter(pl.col("users") >= options.min_users)
    parts = [
        _fetch_tag_scores(session, options, trial)
        for trial in scoring.iterate_scored_batches(scope, options, method, large)
    ]
    rows = _average_tag_scores(session, options, method, parts, options.min_users)
    remarks = [
        *notes.build_method_notes(scope, options, method),
        *notes.build_tag_notes(options, method, len(sizes), len(rows)),
    ]
    return AnalysisResult(rows, _resolve_settings(options, method), remarks)


def _score_users(scope: Scope, options: InfluencerOptions) -> AnalysisResult:
    session, method = scope.session, scoring.resolve_method(scope, options)
    size = scoring.fetch_tag_sizes(session, options.get_min_posts(method), scope.tags)
    user_parts, tag_parts = [], []
    for trial in scoring.iterate_scored_batches(scope, options, method, size):
        user_parts.append(session.fetch_frame("user_scores").with_columns(trial=trial))
        tag_parts.append(_fetch_tag_scores(session, options, trial))
    session.register_table("all_user_scores", pl.concat(user_parts))
    whole = _average_tag_scores(session, options, method, tag_parts, min_users=0)
    facts = whole.select("score", "alpha", "beta", "significant_users", "response_window")
    settings = _resolve_settings(options, method)
    settings |= next(facts.iter_rows(named=True), {})
    remarks = [
        *notes.build_method_notes(scope, options, method),
        *notes.build_user_notes(options, method, size, has_influence=bool(whole["alpha"].sum())),
    ]
    return AnalysisResult(session.fetch_frame("influencers"), settings, remarks)


def _resolve_settings(options: MemeOptions, method: str) -> dict[str, Any]:
    min_posts = options.get_min_posts(method)
    return {"method": method, "min_posts": min_posts, "trials": options.trial_count}


def _fetch_tag_scores(session: Session, options: MemeOptions, trial: int) -> pl.DataFrame:
    return session.fetch_frame("tag_scores", theta=options.theta).with_columns(trial=trial)


def _average_tag_scores(
    session: Session, options: MemeOptions, method: str, parts: list[pl.DataFrame], min_users: int
) -> pl.DataFrame:
    session.register_table("all_tag_scores", pl.concat(parts))
    return session.fetch_frame(
        "memes", method=method, trials=options.trial_count, min_users=min_users
    )


def _count_pairs(users: int, top: int | None) -> int:
    count = min(users * (users - 1), top or users**2)
    if count > MAX_PAIRS:
        raise HashtagDBError(
            f"That would be {count:,} pairs, and the limit is {MAX_PAIRS:,}. Ask for the strongest"
            " with top := 1000, or raise min_posts."
        )
    return max(count, 1)
