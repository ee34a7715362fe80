"""`simulate`: put simulated posts and their truth into a database that has no posts."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

lazy import numpy as np
lazy import polars as pl

from hashtagdb.analysis.definition import define_analysis
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading.options import LoadOptions
from hashtagdb.simulation.options import USERS, SimulationOptions
from hashtagdb.spread.columns import convert_delay_to_duration
lazy from hashtagdb.analysis.scope import require_duration
lazy from hashtagdb.engine.session import Engine, Session, quote_identifier
lazy from hashtagdb.loading import loader
lazy from hashtagdb.simulation import cascades, demo_scenario
lazy from hashtagdb.simulation.confounders import HUB_FOLLOWER_SHARES, ConfounderSimulator
lazy from hashtagdb.simulation.graph_source import read_follows
lazy from hashtagdb.simulation.network import Network
lazy from hashtagdb.simulation.scenarios import NEGATIVE_CONTROLS_PER_TAG, SimulatedTag, Simulator

TRUTH = "main.simulated_truth"


@dataclass(frozen=True)
class Contents:
    """The row of sql/simulation/contents.sql."""

    posts: int
    follows: int
    has_truth: bool

    @classmethod
    def from_session(cls, session: Session) -> Contents:
        return cls(**session.fetch_row("simulation/contents", catalog=session.engine.catalog))


@define_analysis(SimulationOptions)
def simulate_posts(engine: Engine, options: SimulationOptions) -> tuple[None, pl.DataFrame]:
    """Make posts whose truth is known, on your graph or a generated one.

    The database must have no posts. Returns the truth, one row per tag, and stores it as the table
    `simulated_truth`. `confounders` adds `median_delay` (in seconds in that table),
    `network_share` and `added_follows`.
    """
    has_graph = options.graph is not None
    rng = np.random.default_rng(options.seed)
    with engine.write_lock, engine.session() as session:
        contents = Contents.from_session(session)
        _require_room(engine, contents, options, is_graph_given=has_graph)
        delay_days = _resolve_delay_days(session, options)
        has_confounders = options.scenario == "confounders"
        engine.report("Preparing the graph", None)
        ids = None
        if contents.follows or has_graph:
            follows = (
                read_follows(options.graph)
                if has_graph
                else session.query_frame("from main.follows")
            )
            network, ids = number_users(rng, follows)
        else:
            is_demo = options.scenario == "demo"
            network = Network.generate_graph(
                rng, demo_scenario.USER_COUNT if is_demo else options.users or USERS
            )
            if has_confounders:
                network = network.add_hubs(rng, HUB_FOLLOWER_SHARES)
            follows = network.list_follows()
        simulator_class = ConfounderSimulator if has_confounders else Simulator
        tags, days = _simulate_tags(engine, simulator_class(rng, network, options, delay_days))
        uses = {name: each.posts for name, each in tags.items()}
        posts = cascades.build_posts(uses, days, _find_start_time(follows))
        if ids is not None:
            posts = posts.with_columns(user_id=ids.gather(posts["user_id"]))
        truth = _build_truth(tags, posts)
        if has_confounders:
            truth = truth.join(_build_cascade_truth(tags), "tag", maintain_order="left")
            added_follows = _build_added_follows(tags, ids, _find_start_time(follows))
            follows = pl.concat([follows, added_follows], how="diagonal_relaxed")

        # The truth goes in first, so that simulated posts are never found without this mark.
        session.register_table("new_truth", truth)
        session.execute(
            f"create or replace table {quote_identifier(engine.catalog)}.{TRUTH} as from new_truth"
        )
        try:
            new = {"posts": posts} if contents.follows else {"posts": posts, "follows": follows}
            loader.load_sources(engine, dict(new), LoadOptions())
        finally:
            if not session.cursor.table("_store.posts").limit(1).fetchall():
                session.cursor.execute(f"drop table {TRUTH}")
    return None, convert_delay_to_duration(truth) if has_confounders else truth


def _require_room(
    engine: Engine, contents: Contents, options: SimulationOptions, is_graph_given: bool
) -> None:
    if contents.posts:
        raise HashtagDBError(
            "This database already has posts, and simulated ones are never mixed with others."
            " Simulate into a new database, and give this one as its --graph."
        )
    if engine.read_only:
        raise HashtagDBError("The database is open read-only. Connect without that to simulate.")
    if options.scenario == "demo" and (is_graph_given or contents.follows):
        raise HashtagDBError("The demo has a graph of its own. Choose another scenario for yours.")
    if options.scenario == "confounders" and contents.follows:
        raise HashtagDBError(
            "The scenario confounders adds follows, and this database already has follows."
            " Simulate into a new database, and give this one as its --graph, which is only read."
        )
    if is_graph_given and options.users:
        raise HashtagDBError("users is the size of a generated graph. Give either it or graph.")
    if contents.follows and (is_graph_given or options.users):
        raise HashtagDBError(
            "This database already has follows. Leave graph and users out to simulate on them, or"
            " simulate into a new database."
        )


def _resolve_delay_days(session: Session, options: SimulationOptions) -> tuple[float, float] | None:
    """The range of `options.delay` in days. Raise `HashtagDBError` if an end is not a length."""
    if options.delay is None:
        return None
    query = "select epoch_us(aux_step_width($length))"
    lengths = [require_duration(session, "delay", length) for length in options.delay]
    days = [session.query_count(query, length=length) / 86_400e6 for length in lengths]
    return min(days), max(days)


def number_users(rng: np.random.Generator, follows: pl.DataFrame) -> tuple[Network, pl.Series]:
    """The graph with its users numbered, and their ids in that order."""
    ids = pl.concat([follows["followee"], follows["follower"]]).unique().sort()
    followee, follower = (
        ids.search_sorted(follows[end]).to_numpy().astype(np.int64)
        for end in ("followee", "follower")
    )
    return Network.from_edges(rng, followee, follower), ids


def _simulate_tags(engine: Engine, simulator: Simulator) -> tuple[dict[str, SimulatedTag], int]:
    """The tags by name, and how many days they run for."""
    rng, options = simulator.rng, simulator.options
    if options.scenario == "demo":
        return demo_scenario.simulate_demo_tags(rng, simulator.network), cascades.DAYS
    count = (1 + NEGATIVE_CONTROLS_PER_TAG) * options.spreading
    # The names say nothing of the truth, so no tie is settled in its favour.
    names = [f"tag{number:0{len(str(count))}}" for number in 1 + rng.permutation(count)]
    tags: dict[str, SimulatedTag] = {}
    for name, planted in zip(names, simulator.generate_tags(), strict=True):
        engine.stop_if_cancelled()
        engine.report(f"Simulating {count:,} tags", len(tags) / count)
        tags[name] = planted
    return tags, options.days


def _build_truth(tags: dict[str, SimulatedTag], posts: pl.DataFrame) -> pl.DataFrame:
    truth = pl.DataFrame(
        [(name, each.kind, each.rho, each.epsilon) for name, each in tags.items()],
        {"tag": pl.String, "kind": pl.String, "rho": pl.Float64, "epsilon": pl.Float64},
        orient="row",
    )
    sizes = posts.group_by("tag").agg(users=pl.col("user_id").n_unique(), posts=pl.len())
    truth = truth.join(sizes.cast({"users": pl.Int64, "posts": pl.Int64}), "tag")
    return truth.sort("rho", "tag", descending=[True, False])


def _build_cascade_truth(tags: dict[str, SimulatedTag]) -> pl.DataFrame:
    """The columns of the truth that only `confounders` has. `median_delay` is in seconds."""
    rows = [
        (name, tag.median_delay_days, tag.network_share, len(tag.follows))
        for name, tag in tags.items()
    ]
    schema = {
        "tag": pl.String,
        "median_delay": pl.Float64,
        "network_share": pl.Float64,
        "added_follows": pl.Int64,
    }
    truth = pl.DataFrame(rows, schema, orient="row")
    return truth.with_columns((pl.col("median_delay") * 86_400).round(3))


def _build_added_follows(
    tags: dict[str, SimulatedTag], ids: pl.Series | None, start: datetime
) -> pl.DataFrame:
    """The dated follows that `tags` add, with the user ids `ids` if the graph was given."""
    rows = [follow for tag in tags.values() for follow in tag.follows]
    schema = {"follower": pl.Int64, "followee": pl.Int64, "day": pl.Float64}
    follows = pl.DataFrame(rows, schema, orient="row").select(
        "follower", "followee", since=cascades.convert_to_timestamp(pl.col("day"), start)
    )
    if ids is None:
        return follows
    return follows.with_columns(
        **{end: ids.gather(follows[end]) for end in ("follower", "followee")}
    )


def _find_start_time(follows: pl.DataFrame) -> datetime:
    """A midnight by which every dated edge exists."""
    latest = follows["since"].max() if "since" in follows else None
    if not isinstance(latest, datetime) or latest < cascades.START:
        return cascades.START
    return datetime.combine(latest.date() + timedelta(days=1), time(), UTC)
