"""Kim and Seo's (2020) experiments on simulated tags: Figures 3 to 6, and the step's length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

import hashtagdb
from hashtagdb import Database
from hashtagdb.evaluation.options import BASELINES, PAPER, SPREAD_METHODS
from hashtagdb.spread.options import CONTINUOUS

MODELS = {"si": "ipsi", "si+": "ipsi+", "sis": "ipsi+s"}  # the one that matches each scenario
DEPTHS = range(1, 21)
EXTERNAL_RATES = (0, 0.002)

Row = dict[str, object]
# It is given the simulated database and the matching model.
Experiment = Callable[[Database, str], Iterable[Row]]


def run_experiment(
    experiment: Experiment, graph: Path, scenarios: Iterable[str], seeds: Sequence[int]
) -> pl.DataFrame:
    rows = []
    external_rates = EXTERNAL_RATES if experiment is measure_epsilon_order else None
    for scenario in scenarios:
        for seed in seeds:
            with hashtagdb.connect() as db:
                db.load(follows=graph)
                db.simulate(scenario, epsilon=external_rates, seed=seed)
                results = experiment(db, MODELS[scenario])
                rows += [{"seed": seed, "scenario": scenario} | row for row in results]
    return pl.DataFrame(rows, infer_schema_length=None)


def measure_rho_order(db: Database, model: str) -> Iterator[Row]:
    """The order by ρ: of the default model, the matching discrete one and the baselines."""
    return (
        row
        for _, row in _evaluate_by_depth(db, [CONTINUOUS, model, PAPER + model, *BASELINES], "rho")
    )


def measure_epsilon_order(db: Database, model: str) -> Iterator[Row]:
    """Score the order of the spreading tags by ε, and the default model's estimated / true ε."""
    truth = db.sql("select tag, epsilon as true_epsilon from simulated_truth where rho > 0")
    ratio = db.rank().join(truth, "tag").select(pl.col("epsilon") / pl.col("true_epsilon"))
    for method, row in _evaluate_by_depth(db, [CONTINUOUS, model, PAPER + model, "nv"], "epsilon"):
        yield row | {"median_ratio": ratio.median().item() if method == CONTINUOUS else None}


def measure_model_mismatch(db: Database, _model: str) -> Iterator[Row]:
    """nDCG@10 of every model, whether or not it matches the scenario."""
    ndcg = dict(db.evaluate(methods=SPREAD_METHODS).select("method", "ndcg").rows())
    yield {method: ndcg[method] for method in SPREAD_METHODS}


def vary_delta(db: Database, model: str) -> Iterator[Row]:
    return _vary_option(db, model, "delta", [tenths / 10 for tenths in range(1, 10)])


def vary_step(db: Database, model: str) -> Iterator[Row]:
    return _vary_option(db, model, "step", ["12h", "1d", "2d", "3d", "5d", "10d"])


def _evaluate_by_depth(db: Database, methods: list[str], rate: str) -> Iterator[tuple[str, Row]]:
    rows = db.evaluate(methods=methods, rate=rate, k=[5, 10, 20])
    for method in methods:
        method_rows, row = rows.filter(method=method), {"method": method}
        for measure, name in (("ndcg", "nDCG"), ("precision", "P")):
            row |= {f"{name}@{k}": value for k, value in method_rows.select("k", measure).rows()}
        yield method, row


def _vary_option(db: Database, model: str, option: str, values: Sequence[object]) -> Iterator[Row]:
    """nDCG@k averaged over k, as in Figure 6."""
    for method in (model, PAPER + model):
        yield {"method": method} | {
            str(value): db.evaluate(methods=method, k=DEPTHS, **{option: value})["ndcg"].mean()
            for value in values
        }
