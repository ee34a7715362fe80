-- One row per ranked tag: its estimates. The continuous model gives none where the timestamps are
-- too coarse for the tag, or its fit contradicts the test. The union supplies its columns to the
-- discrete models.
-- depends: model_estimates, verdicts
-- materialize: inline
with
flagged as (
    select
        model_estimates.*,
        $is_continuous and not coalesce(verdicts.is_estimable, true) as is_withheld
    from model_estimates
    left join verdicts on model_estimates.tag_key = verdicts.tag_key
)

select * from flagged
where not is_withheld
union all by name
select tag_key, repost_share, log_likelihood, iterations, converged from flagged
where is_withheld
union all by name
select
    null::double as network_share_low,
    null::double as network_share_high,
    null::double as median_delay,
    null::double as reproduction_number
where false
