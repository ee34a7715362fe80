-- One row per tag of this batch: the log-likelihood of its posts on held-out steps, and with no
-- graph. Every model answers for all the posts, so one without $has_repeats leaves repeats to the
-- outside.
-- depends: cells, external_only
-- materialize: inline
with
scored as materialized (
    select
        tag_index,
        _udf_score_cells(
            list({ 't': t::bigint, 'k': k::bigint, 'posted': posted, 'silent': silent }), $delta
        ) as log_likelihood
    from cells
    group by tag_index
)

select
    external_only.adoptions,
    coalesce(scored.log_likelihood, 0)
    + case when $has_repeats then 0 else external_only.of_repeats end as log_likelihood,
    external_only.of_firsts + external_only.of_repeats as outside_log_likelihood
from external_only
left join scored on external_only.tag_index = scored.tag_index
order by external_only.tag_index
