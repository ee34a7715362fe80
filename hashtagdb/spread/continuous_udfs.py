"""The UDFs of the continuous-time model and of the tests behind the verdicts."""

from importlib import import_module
from threading import Thread

import pyarrow as pa

from hashtagdb.engine.session import Engine
from hashtagdb.udfs import arrow
lazy from hashtagdb.udfs import hazard_arrow, repost_arrow  # SciPy is slow to import

_EXPOSURES = "struct(user_key integer, lag_bin tinyint, followees float)[]"
_LAG_EXPOSURES = "struct(lag_bin tinyint, observed double, lifetime double)[]"
_STATISTICS = f"""struct(
    adopters struct(
        user_key integer, tick bigint, stratum tinyint, population_stratum tinyint,
        interest integer, is_recorded boolean
    )[],
    exposures {_EXPOSURES},
    interest_changes struct(tick bigint, change double)[],
    lag_exposures {_LAG_EXPOSURES},
    strata struct(stratum tinyint, user_count bigint)[],
    one_way_share double, broadcast_share double, broadcast_weight double
)"""
_MODEL = """struct(
    lag_edges bigint[], outage_edges bigint[], tick_count bigint, step_ticks double,
    sample_rate double
)"""
_LAG_COUNTS = "struct(counts double[], exposures double[])"
_FIT = """struct(
    rho double, rho_low double, rho_high double, relative_margin double, epsilon double,
    share double, share_low double, share_high double,
    median_delay double, reproduction_number double,
    log_likelihood double, iterations integer, converged boolean,
    lag_hazards double[], factors double[], external_rates struct(tick bigint, rate double)[]
)"""
_GRAPH_FIT = """struct(
    uses_counts boolean, rho double[], adoption_counts double[], lag_hazards double[]
)"""
_COMBINED_FIT = """struct(
    rho double, rho_low double, rho_high double, relative_margin double, median_delay double,
    lifetime_ratio double, kernel double[], lag_weights double[]
)"""
_SCORES = "struct(log_likelihood double, outside_log_likelihood double)"
_ADOPTION_TIMES = "struct(user_key integer, time bigint)[]"
_LINKS = "struct(followee integer, follower integer)[]"
_AUDIENCE = "struct(user_key integer, link_count integer, activity double)[]"
_RESPONSES = "struct(source_key integer, follower_count integer, user_key integer)[]"
_BROADCAST = "struct(p_value double, sources struct(source_key integer, weight double)[])"


def start_importing_kernels() -> None:
    """Import SciPy on another thread, while DuckDB runs the queries that come before the UDFs."""
    modules = (
        "hashtagdb.udfs.timing",
        "hashtagdb.udfs.hazard_arrow",
        "hashtagdb.udfs.repost_arrow",
    )
    Thread(target=lambda: [*map(import_module, modules)]).start()


def add_kernels(engine: Engine) -> None:
    stop = engine.stop_if_cancelled

    def fit_hazards(
        statistics: pa.ChunkedArray,
        model: pa.ChunkedArray,
        pooled_kernel: pa.ChunkedArray,
        has_spread: pa.ChunkedArray,
    ) -> pa.Array:
        return hazard_arrow.fit_hazards(
            statistics, model, pooled_kernel, has_spread, engine.threads, stop
        )

    def count_lag_adoptions(statistics: pa.ChunkedArray, model: pa.ChunkedArray) -> pa.Array:
        return hazard_arrow.count_lag_adoptions(statistics, model, engine.threads, stop)

    def score_hazards(
        statistics: pa.ChunkedArray,
        model: pa.ChunkedArray,
        factors: pa.ChunkedArray,
        lag_hazards: pa.ChunkedArray,
    ) -> pa.Array:
        return hazard_arrow.score_hazards(statistics, model, factors, lag_hazards, engine.threads)

    def pool_kernel(tags: pa.ChunkedArray) -> pa.Array:
        return hazard_arrow.pool_kernel(tags)

    def test_timing(adopters: pa.ChunkedArray, links: pa.ChunkedArray) -> pa.Array:
        return arrow.run_timing_test(adopters, links, engine.threads, stop)

    def test_broadcasts(
        adopters: pa.ChunkedArray, responses: pa.ChunkedArray, follower_counts: pa.ChunkedArray
    ) -> pa.Array:
        return hazard_arrow.run_broadcast_test(adopters, responses, follower_counts, stop)

    def test_binomial(
        successes: pa.ChunkedArray, trials: pa.ChunkedArray, probability: pa.ChunkedArray
    ) -> pa.Array:
        return repost_arrow.run_binomial_test(successes, trials, probability)

    def count_lag_reposts(
        sources: pa.ChunkedArray, exposures: pa.ChunkedArray, model: pa.ChunkedArray
    ) -> pa.Array:
        return repost_arrow.count_lag_reposts(sources, exposures, model)

    def add_reposts(
        sources: pa.ChunkedArray,
        exposures: pa.ChunkedArray,
        graph_fit: pa.ChunkedArray,
        model: pa.ChunkedArray,
        pooled_kernel: pa.ChunkedArray,
    ) -> pa.Array:
        return repost_arrow.add_reposts(sources, exposures, graph_fit, model, pooled_kernel)

    reposts = [_EXPOSURES, _LAG_EXPOSURES]
    engine.add_udf("binomial_test", test_binomial, ["bigint", "bigint", "double"], "double")
    engine.add_udf("count_lag_reposts", count_lag_reposts, [*reposts, _MODEL], _LAG_COUNTS)
    engine.add_udf(
        "add_reposts", add_reposts, [*reposts, _GRAPH_FIT, _MODEL, "double[]"], _COMBINED_FIT
    )
    engine.add_udf("fit_hazards", fit_hazards, [_STATISTICS, _MODEL, "double[]", "boolean"], _FIT)
    engine.add_udf("count_lag_adoptions", count_lag_adoptions, [_STATISTICS, _MODEL], _LAG_COUNTS)
    engine.add_udf(
        "score_hazards", score_hazards, [_STATISTICS, _MODEL, "double[]", "double[]"], _SCORES
    )
    engine.add_udf("pool_kernel", pool_kernel, [f"{_LAG_COUNTS}[]"], "double[]")
    engine.add_udf("timing_test", test_timing, [_ADOPTION_TIMES, _LINKS], "double")
    engine.add_udf("broadcast_test", test_broadcasts, [_AUDIENCE, _RESPONSES, "bigint"], _BROADCAST)
