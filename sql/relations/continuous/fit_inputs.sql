-- One row per tag of this batch: all that its fit needs, as the argument of the UDF.
-- depends: adoption_interests, batch, batch_weights, broadcasts, follower_changes, lag_lists
-- depends: link_exposures, stratum_sizes
-- materialize: manual
with
adopter_lists as (
    select
        tag_index,
        list({
            'user_key': user_key,
            'tick': tick,
            'stratum': poster_stratum,
            'population_stratum': stratum,
            -- Where following a broadcaster explains who adopted, m_v measures the same thing.
            'interest': case
                when tag_index in (select batch_weights.tag_index from batch_weights) then 0
                else interest
            end,
            'is_recorded': is_recorded
        }) as adopters
    from adoption_interests
    where is_at_risk
    group by tag_index
),

-- IN(v,t,Δ_j) − IN(v,t,Δ_j−1) at each adoption.
followee_counts as (
    select
        link_exposures.tag_index,
        link_exposures.adopter_key,
        link_exposures.lag_bin,
        sum(link_exposures.weight * coalesce(batch_weights.weight, 1))::float as followees
    from link_exposures
    left join batch_weights
        on
            link_exposures.tag_index = batch_weights.tag_index
            and link_exposures.source_key = batch_weights.source_key
    group by link_exposures.tag_index, link_exposures.adopter_key, link_exposures.lag_bin
),

exposure_lists as (
    select
        tag_index,
        list({ 'user_key': adopter_key, 'lag_bin': lag_bin, 'followees': followees }) as exposures
    from followee_counts
    group by tag_index
),

-- The changes in m_v, summed over the users at risk.
interest_changes as (
    select
        tag_index,
        greatest(tick, case when is_mutual then first_tick + 1 end, 0) as tick,
        sum(follower_change::double) as change,
        sum(edge_change::double) as edge_count,
        sum(edge_change::double * (not is_mutual)::integer) as one_way_count
    from follower_changes
    group by all
),

interest_lists as (
    select
        tag_index,
        list({ 'tick': tick, 'change': change }) as interest_changes,
        sum(one_way_count) / nullif(sum(edge_count), 0) as one_way_share
    from interest_changes
    group by tag_index
)

select
    batch.tag_key,
    {
        'adopters': coalesce(adopter_lists.adopters, []),
        'exposures': coalesce(exposure_lists.exposures, []),
        'interest_changes': coalesce(interest_lists.interest_changes, []),
        'lag_exposures': coalesce(lag_lists.lag_exposures, []),
        'strata': stratum_sizes.strata,
        'one_way_share': coalesce(interest_lists.one_way_share, 0),
        'broadcast_share': coalesce(broadcasts.follower_share, 0),
        'broadcast_weight': coalesce(broadcasts.weight, 1)
    } as statistics
from batch
left join adopter_lists on batch.tag_index = adopter_lists.tag_index
left join exposure_lists on batch.tag_index = exposure_lists.tag_index
left join interest_lists on batch.tag_index = interest_lists.tag_index
left join lag_lists on batch.tag_index = lag_lists.tag_index
left join broadcasts on batch.tag_key = broadcasts.tag_key
cross join stratum_sizes
