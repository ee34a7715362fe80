-- at_risk_exposures for the block join. DuckDB joins by array look-up if the join is inner, has no
-- other condition, and has at most 2²⁰ dense keys.
-- depends: partition_exposures, user_exit_steps
-- materialize: inline
with
joined as (
    select
        partition_exposures.*,
        user_exit_steps.exit_t,
        user_exit_steps.last_cause_at
    from partition_exposures
    inner join user_exit_steps on partition_exposures.follower_key = user_exit_steps.user_key
    offset 0 -- keeps the next condition out of the join
)

select * from joined
where opened_at <= last_cause_at and start_t < exit_t
