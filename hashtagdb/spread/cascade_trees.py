"""The trees that adopters form, each under their likeliest source."""

from collections import defaultdict

import polars as pl

_TREE = pl.Schema(dict.fromkeys(("user_key", "parent", "root", "depth"), pl.Int32))


def build_trees(sources: pl.DataFrame) -> pl.DataFrame:
    """From `user_key` and `source_key` in time order, one row per user, depth first.

    `parent` and `root` are row numbers, and `users` counts a user with everyone under them. A
    source who is no adopter is a root. Users who posted at one instant can be each other's
    sources; the first of them then starts the cascade.
    """
    source_of: dict[int, int | None] = dict(sources.iter_rows())
    children = defaultdict(list)
    for user, source in source_of.items():
        children[source].append(user)
    outsiders = [each for each in children if each is not None and each not in source_of]

    rows: list[tuple[int, int | None, int, int]] = []
    placed = set()
    for start in (*outsiders, *children[None], *source_of):
        root = len(rows)
        pending: list[tuple[int, int | None, int]] = [(start, None, 0)]
        while pending:
            user, parent, depth = pending.pop()
            if user not in placed:
                placed.add(user)
                pending += ((child, len(rows), depth + 1) for child in reversed(children[user]))
                rows.append((user, parent, root, depth))

    users = [1] * len(rows)
    for node in reversed(range(len(rows))):
        if (parent := rows[node][1]) is not None:
            users[parent] += users[node]
    trees = pl.DataFrame(rows, _TREE, orient="row")
    return trees.with_columns(users=pl.Series(users, dtype=pl.Int64)).with_row_index("node")


def measure_trees(trees: pl.DataFrame) -> pl.DataFrame:
    """One row per tree of two users or more, the largest first.

    Structural virality is the mean distance between two of its users. The link above a user lies
    on every path between those under it and the rest.
    """
    size, under = pl.col("users").first(), pl.col("users")
    return (
        trees.group_by("root", maintain_order=True)
        .agg(
            pl.col("user_key").first(),
            users=size,
            depth=pl.col("depth").max(),
            structural_virality=(under * (size - under)).sum() / (size * (size - 1) / 2),
        )
        .filter(pl.col("users") > 1)
        .sort("users", "depth", descending=True, maintain_order=True)
    )
