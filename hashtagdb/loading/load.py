"""`load`: add posts and follows to the database."""

from attrs import field, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import define_analysis
from hashtagdb.analysis.options import describe_option, wrap_parsers
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading.options import INPUT_GROUP, LoadOptions
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.loading import loader


@frozen(kw_only=True, field_transformer=wrap_parsers)
class InputOptions(LoadOptions):
    """`LoadOptions`, and the inputs to read."""

    posts: object = field(
        default=None,
        converter=parsers.accept_table,
        metadata=describe_option(
            INPUT_GROUP,
            "FILE",
            "Posts: a file, glob, directory, or - for standard input.",
            details="It is a platform's export, or any table with a user, a time, and text or"
            " tags. In Python it may be a polars, pandas or Arrow table, or a list of"
            " inputs.",
            is_repeatable=True,
            reads_files=True,
        ),
        kw_only=False,
    )
    follows: object = field(
        default=None,
        converter=parsers.accept_table,
        metadata=describe_option(
            INPUT_GROUP,
            "FILE",
            "Follow edges, in the same forms.",
            details="Each has a follower, a followee, and optionally a start time.",
            is_repeatable=True,
            reads_files=True,
        ),
        kw_only=False,
    )

    @property
    def inputs(self) -> dict[str, object]:
        """`posts` and `follows` by name, if they are set."""
        inputs = {"posts": self.posts, "follows": self.follows}
        return {kind: source for kind, source in inputs.items() if source is not None}


@define_analysis(InputOptions, uses_calling_thread=True)
def load_inputs(engine: Engine, options: InputOptions) -> tuple[None, pl.DataFrame]:
    """Add posts and follow edges to a database.

    The load is one transaction, and rows that are already stored are not added again. Returns one
    row each for posts and follows: the detected format, columns, zone and direction, and how many
    rows were added, duplicates, deleted, skipped and rejected.
    """
    inputs = options.inputs
    if not inputs and not options.unload:
        raise HashtagDBError("Nothing to load. Give posts, follows or both.")
    if engine.read_only:
        raise HashtagDBError("The database is open read-only. Connect without that to load.")
    if sum(map(_is_standard_input, inputs.values())) > 1:
        raise HashtagDBError("Standard input can hold the posts or the follows, but not both.")
    if "posts" in inputs:
        engine.run_interruptibly(lambda: _require_not_simulated(engine))
    return None, loader.load_sources(
        engine, inputs, LoadOptions.from_shared(options), engine.run_interruptibly
    )


def _is_standard_input(source: object) -> bool:
    items = source if isinstance(source, list | tuple) else [source]
    return any(isinstance(item, str) and item == "-" for item in items)


def _require_not_simulated(engine: Engine) -> None:
    with engine.session() as session:
        if session.fetch_row("simulation/contents", catalog=engine.catalog)["has_truth"]:
            raise HashtagDBError(
                "This database holds simulated posts, and they are never mixed with others. Load"
                " yours into a new database."
            )
