"""Expected descendants in a graph of attribution probabilities.

An edge leads from a source to an adopter, with the probability that the source caused the adoption.
Nodes are numbered from 0.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from hashtagdb.udfs.arrays import (
    Bools,
    Floats,
    Ints,
    Runs,
    concatenate_ranges,
    divide_or_zero,
    sum_by_group,
)

_MIN_PROBABILITY = 1e-9


class Edges(NamedTuple):
    """One element per edge. `adopted_us` and `tie_breaker` are those of the adopter."""

    source: Ints
    adopter: Ints
    probability: Floats
    adopted_us: Ints
    tie_breaker: Ints

    def select_rows(self, is_selected: Bools) -> Edges:
        columns: list[Any] = [column[is_selected] for column in self]
        return Edges(*columns)


def count_descendants(edges: Edges, children: Floats) -> Floats:
    """Each node's expected adoptions at any depth below it, given those at depth 1 (`children`).

    Equal timestamps and inconsistent parents can form cycles. An edge that leads backward in a
    cycle is excluded, and the adopter's other edges are conditioned on that.
    """
    node_count = len(children)
    is_backward = _find_backward_edges(edges, node_count)
    excluded = sum_by_group(edges.source, edges.probability * is_backward, node_count)
    remainder = 1 - sum_by_group(edges.adopter, edges.probability * is_backward, node_count)
    source, adopter, probability, _, _ = edges.select_rows(~is_backward)
    conditioned = divide_or_zero(probability, np.maximum(remainder[adopter], probability))
    counts = children - excluded + sum_by_group(source, conditioned - probability, node_count)
    return np.maximum(_accumulate_upward(source, adopter, conditioned, counts), children)


def _find_backward_edges(edges: Edges, node_count: int) -> Bools:
    """Mark the edges in a cycle whose source does not precede the adopter.

    Nodes are ordered by adoption time, and then by their most probable path into the cycle.
    """
    graph = csr_array((edges.probability, (edges.source, edges.adopter)), (node_count, node_count))
    _, component = connected_components(graph, connection="strong")
    is_cyclic = component[edges.source] == component[edges.adopter]
    source, adopter, probability, adopted_us, tie_breaker = edges.select_rows(is_cyclic)
    nodes, first_edge = np.unique(adopter, return_index=True)

    # The extra node `root` stands for every cause outside a node's component.
    root, entry_probability = node_count, 1 - sum_by_group(adopter, probability, node_count)[nodes]
    probabilities = np.concatenate((probability, entry_probability))
    lengths = -np.log(probabilities.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
    endpoints = np.concatenate((source, np.full(len(nodes), root))), np.append(adopter, nodes)
    distance = dijkstra(csr_array((lengths, endpoints), (root + 1, root + 1)), indices=root)

    # Rounded, so that the order of a sum cannot break a tie.
    keys = tie_breaker[first_edge], distance[nodes].round(11), adopted_us[first_edge]
    rank = np.zeros(node_count, np.int64)
    rank[nodes[np.lexsort(keys)]] = np.arange(len(nodes))
    is_backward: Bools = is_cyclic & (rank[edges.source] >= rank[edges.adopter])
    return is_backward


def _accumulate_upward(source: Ints, adopter: Ints, probability: Floats, counts: Floats) -> Floats:
    """Add each adopter's total to its sources' `counts`, from the leaves of an acyclic graph up."""
    order = np.argsort(adopter, kind="stable")
    source, probability, totals = source[order], probability[order], counts.copy()
    incoming = Runs.find(adopter[order], np.arange(len(counts)))
    pending_counts = np.bincount(source, minlength=len(counts))
    finished = np.flatnonzero(pending_counts == 0)
    while len(finished):
        lengths = incoming.lengths[finished]
        indexes = concatenate_ranges(incoming.starts[finished], lengths)
        sources = source[indexes]
        np.add.at(totals, sources, probability[indexes] * np.repeat(totals[finished], lengths))
        np.subtract.at(pending_counts, sources, 1)
        finished = np.unique(sources[pending_counts[sources] == 0])
    return totals
