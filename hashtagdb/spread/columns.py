"""The columns of a ranking."""

lazy import polars as pl

# As in `spread_results`. They are not read from there, because a read-only file may be of format 1.
RANKING_ROW = (
    "rank integer, tag varchar, verdict varchar, rho double, rho_low double, rho_high double,"
    " epsilon double, network_share double, repost_share double, top_source_share double,"
    " users bigint, posts bigint, p_value double, q_value double, log_likelihood double,"
    " iterations integer, converged boolean, network_share_low double, network_share_high double,"
    " median_delay double, reproduction_number double"
)


def convert_delay_to_duration(rows: pl.DataFrame) -> pl.DataFrame:
    """`median_delay` is in seconds in SQL, because polars cannot fetch a DuckDB INTERVAL."""
    return rows.with_columns((pl.col("median_delay") * 1e6).round().cast(pl.Duration("us")))
