"""Which nodes of a cascade a chart draws, and at which height. All of it takes linear time."""

from collections import Counter

import polars as pl


def sample_tree(tree: pl.DataFrame, max_nodes: int) -> pl.DataFrame:
    """Return at most `max_nodes` rows of `Explanation.tree`, with its depth and branching.

    The result has each cascade's root and deepest node, a uniform sample of the nodes, and every
    node at which their paths to the root join. Their other ancestors fill the remaining capacity,
    the shallowest first. `parent` becomes the nearest ancestor in the result; `depth` is unchanged.
    """
    if len(tree) <= max_nodes:
        return tree
    parents: dict[int, int | None] = dict(tree["node", "parent"].iter_rows())
    roots = tree.filter(pl.col("parent").is_null())["node"]
    deepest = tree.group_by("cascade").agg(pl.col("node").get(pl.col("depth").arg_max()))["node"]
    # The paths of k nodes join at fewer than k others.
    sampled = tree["node"].sample(max_nodes // 2 - len(roots), seed=0)
    endpoints = {*roots, *deepest, *sampled}

    path_nodes: set[int] = set()
    for endpoint in endpoints:
        node: int | None = endpoint
        while node is not None and node not in path_nodes:
            path_nodes.add(node)
            node = parents[node]
    child_counts = Counter(parents[node] for node in path_nodes)
    required = endpoints | {node for node in path_nodes if child_counts[node] > 1}

    paths = tree.filter(pl.col("node").is_in(path_nodes))
    selected = paths.bottom_k(max_nodes, by=[~pl.col("node").is_in(required), "depth", "node"])
    selected_nodes = {*selected["node"]}

    def find_selected_ancestor(node: int) -> int | None:
        ancestor = parents[node]
        while ancestor is not None and ancestor not in selected_nodes:
            ancestor = parents[ancestor]
        return ancestor

    ancestors = pl.Series(map(find_selected_ancestor, selected["node"]), dtype=tree["parent"].dtype)
    return selected.with_columns(parent=ancestors).sort("cascade", "node")


def compute_heights(tree: pl.DataFrame) -> list[float]:
    """Leaves are a unit apart, in depth-first order, and a source is midway between its ends."""
    sources, leaves = {*tree["parent"]}, 0.0
    spans: dict[int, list[float]] = {}
    for node, parent in reversed(tree["node", "parent"].rows()):
        if node not in sources:
            leaves -= 1
            spans[node] = [leaves]
        spans[node] = [(min(spans[node]) + max(spans[node])) / 2]
        if parent is None:
            leaves -= len(tree) / 30  # a gap between cascades
        else:
            spans.setdefault(parent, []).extend(spans[node])
    return [spans[node][0] for node in tree["node"]]
