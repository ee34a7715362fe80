"""The nodes that the chart of a large cascade draws."""

import numpy as np
import polars as pl
import pytest

from hashtagdb.charts.tree_layout import sample_tree
from hashtagdb.spread import cascade_trees

NODE_COUNT, MAX_NODES = 5000, 250
RANDOM_PARENTS = np.random.default_rng(0).integers(np.arange(1, NODE_COUNT))
PARENT_FUNCTIONS = {
    "star_with_one_chain": lambda user: 0 if user < NODE_COUNT - 6 else user - 1,
    "chain": lambda user: user - 1,
    "two_chains": lambda user: max(user - 2, 0),
    "binary": lambda user: (user - 1) // 2,
    "random": lambda user: int(RANDOM_PARENTS[user - 1]),
    "three_trees": lambda user: None if user < 3 else user // 2,
}


def build_tree(shape):
    sources = [None, *map(PARENT_FUNCTIONS[shape], range(1, NODE_COUNT))]
    users = pl.DataFrame({"user_key": range(NODE_COUNT), "source_key": sources})
    return cascade_trees.build_trees(users).with_columns(cascade="root")


@pytest.mark.parametrize("shape", PARENT_FUNCTIONS)
def test_sample_tree_keeps_depth_and_ancestry(shape):
    tree = build_tree(shape)
    sample = sample_tree(tree, MAX_NODES)
    assert MAX_NODES // 3 < len(sample) <= MAX_NODES
    depths = [dict(each.group_by("cascade").agg(pl.max("depth")).rows()) for each in (tree, sample)]
    assert depths[0] == depths[1]
    links = sample.join(sample, left_on="parent", right_on="node")
    assert len(links) == len(sample) - len(depths[0])
    # Nodes are numbered depth first, so a subtree is a range of `users` numbers.
    assert (links["node"] - links["parent"]).is_between(1, links["users_right"] - 1).all()


@pytest.mark.parametrize(
    ("shape", "max_children"), [("chain", 1), ("two_chains", 2), ("binary", 2)]
)
def test_sample_tree_adds_no_branching(shape, max_children):
    parents = sample_tree(build_tree(shape), MAX_NODES)["parent"]
    assert parents.unique_counts().max() == max_children


def test_sample_tree_draws_star_as_star():
    depths = sample_tree(build_tree("star_with_one_chain"), MAX_NODES)["depth"]
    assert depths.filter(depths > 1).to_list() == [2, 3, 4, 5, 6, 7]
    assert (depths == 1).mean() > 0.9
