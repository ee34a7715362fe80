"""Snapshots of every analysis's results, on the demo data and on an export with reposts.

They detect unintended changes. Other tests check that the results are correct.
"""

import dataclasses

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

import hashtagdb
from hashtagdb.simulation.network import Network
from hashtagdb.simulation.reposts import export_reposts, simulate_reposts
from tests.snapshot import assert_matches_snapshot

TAG = "spread_fast"
MAX_RECORDED_ROW_COUNT = 25
MODEL_OPTIONS = {"default": {}, "discrete": {"model": "ipsi+"}, "paper": {"paper": True}}
# `iterations` depends on floating-point rounding, and `runs` on which tests ran earlier.
UNSTABLE_COLUMNS = cs.by_name("iterations", "runs", require_all=False)


@pytest.fixture(scope="module", params=["demo", "reposts", "reposts_without_follows"])
def dataset_name(request):
    return request.param


@pytest.fixture(scope="module")
def database(dataset_name):
    with hashtagdb.connect(threads=1) as database:
        if dataset_name == "demo":
            database.simulate("demo")
        else:
            rng = np.random.default_rng(0)
            network = Network.generate_graph(rng, 2000)
            truth = simulate_reposts(rng, network, {TAG: 0.09, "spread_slowly": 0.04})
            follows = network.list_follows() if dataset_name == "reposts" else None
            database.load(export_reposts(truth, "root", has_counts=True), follows)
        yield database


def describe_frame(frame):
    """Return the schema, and the values of a short frame or the column statistics of a long one."""
    schema = [f"{name} {dtype}" for name, dtype in frame.schema.items()]
    frame = frame.drop(UNSTABLE_COLUMNS).with_columns(
        cs.duration().dt.total_seconds(fractional=True)
    )
    # Rows whose scores differ only by rounding error have no stable order.
    frame = frame.sort(cs.string() | cs.datetime() | cs.integer() | cs.float())
    if len(frame) <= MAX_RECORDED_ROW_COUNT:
        values = frame.to_dict(as_series=False)
    else:
        values = {column.name: summarize_column(column) for column in frame}
    return {"schema": schema, "row_count": len(frame), "values": values}


def summarize_column(column):
    """Return statistics of `column`. `weighted_sum` changes if values move between rows."""
    summary = {"null_count": column.null_count(), "min": column.min(), "max": column.max()}
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        weights = pl.Series(np.arange(len(column)) % 7)
        return summary | {"sum": column.sum(), "weighted_sum": (column * weights).sum()}
    return summary | {"distinct_count": column.n_unique()}


def describe_result(result):
    if isinstance(result, pl.DataFrame):
        return describe_frame(result)
    if isinstance(result, hashtagdb.Run):
        return {"settings": result.settings, "notes": result.notes}
    if dataclasses.is_dataclass(result):
        fields = dataclasses.fields(result)
        return {field.name: describe_result(getattr(result, field.name)) for field in fields}
    return result


def assert_results_match_snapshot(name, results):
    assert_matches_snapshot(name, {key: describe_result(result) for key, result in results.items()})


@pytest.mark.parametrize("model_name", MODEL_OPTIONS)
def test_spread_analyses_match_snapshot(database, dataset_name, model_name):
    options = MODEL_OPTIONS[model_name]

    results = {
        "rank": database.rank(**options),
        "rank run": database.last_run,
        "explain": database.explain(TAG, **options),
        "transmissions": database.transmissions(TAG, **options),
        "activity": database.activity(TAG, slices=10, **options),
        "trend": database.trend("9d", "9d", tags=TAG, **options),
    }

    assert_results_match_snapshot(f"{dataset_name}_{model_name}", results)


def test_other_analyses_match_snapshot(database, dataset_name):
    tag_groups = pl.DataFrame({"tag": [TAG, "spread_slowly"], "group": "spreading"})
    truth = pl.DataFrame({"tag": [TAG, "spread_slowly"], "rho": [0.09, 0.04]})
    queries = [
        f"from influence_pairs('{TAG}')",
        f"from tau('{TAG}', '1d')",
        f"from exposure('{TAG}', '1d', 2)",
        f"from adoption_exposures('{TAG}')",
        f"from cells('{TAG}', 'ipsi', '1d')",
        "from tags",
    ]

    results = {
        "info": database.info(),
        "groups": database.groups(tag_groups),
        "baselines": database.baselines(),
        "memes": database.memes(),
        "memes te": database.memes("te"),
        "influencers": database.influencers(TAG),
        "influencers effective-te": database.influencers(TAG, "effective-te"),
        "evaluate": database.evaluate(truth, methods="continuous,ipsi+,count", k=1),
        "evaluate held_out": database.evaluate(held_out=True, methods="ipsi", step="1d"),
    } | {query: database.sql(query) for query in queries}

    assert_results_match_snapshot(f"{dataset_name}_other", results)
