-- One row per tag of this batch in post_audiences: all that the fit of its recorded adoptions
-- needs.
-- depends: audience_totals, batch, chain_sources, direct_adoptions, lag_lists
-- bind: exposure_segments = repost_segments, batch_weights = no_source_weights
-- materialize: manual
with
-- A repost is traced if the data or a follow shows the post that the user saw.
trace_counts as (
    select
        tag_index,
        sum(is_traced::integer * weight) as traced_count,
        traced_count / sum(weight) as traced_share
    from (
        select tag_index, is_direct or is_followed as is_traced, weight from direct_adoptions
        union all
        select tag_index, true as is_traced, count(distinct user_key) as weight from chain_sources
        group by tag_index
    )
    group by tag_index
),

-- The delay of any other may span a chain, so it counts only if under 20 are traced.
-- Only an adoption whose chain is inferred needs a row of its own. See udfs/repost_fit.py.
source_counts as (
    select
        tag_index,
        case when is_dated and (is_direct or is_followed or traced_count < 20) then -1 else -2 end
            as user_key,
        lag_bin,
        sum(weight)::float as source_count
    from direct_adoptions
    inner join trace_counts using (tag_index)
    where is_measured
    group by all
    union all
    select tag_index, user_key, lag_bin, count(*)::float as source_count
    from chain_sources
    group by all
),

source_lists as (
    select
        tag_index,
        list({ 'user_key': user_key, 'lag_bin': lag_bin, 'followees': source_count }) as sources
    from source_counts
    group by tag_index
)

select
    batch.tag_key,
    coalesce(audience_totals.graph_coverage, 0) as graph_coverage,
    coalesce(trace_counts.traced_share >= 0.5, true) as has_chains,
    coalesce(source_lists.sources, []) as sources,
    coalesce(lag_lists.lag_exposures, []) as lag_exposures
from audience_totals
inner join batch on audience_totals.tag_index = batch.tag_index
left join trace_counts on audience_totals.tag_index = trace_counts.tag_index
left join source_lists on audience_totals.tag_index = source_lists.tag_index
left join lag_lists on audience_totals.tag_index = lag_lists.tag_index
