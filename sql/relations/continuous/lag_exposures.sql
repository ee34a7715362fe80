-- E_j: one row per tag and lag bin, in follower-ticks at risk. `observed` is within the period and
-- outside the outages. `lifetime` is that of the period's own posts, and runs on past the period's
-- end. At ages of over four times the longest outage, outages count by their share of the period.
-- depends: batch_weights, clock, exposure_segments, lag_bins, outages
-- materialize: inline
with
outage_totals as materialized (
    select
        (
            select min(lag_bins.to_age) from lag_bins, clock
            where lag_bins.to_age >= least(4 * longest_ticks, clock.horizon)
        ) as exact_age,
        1 - outage_ticks / (select clock.last_tick + 1 from clock) as observed_share
    from (
        select
            coalesce(max(to_tick - from_tick), 0) as longest_ticks,
            coalesce(sum(to_tick - from_tick), 0) as outage_ticks
        from outages
    )
),

-- Each outage, once for every block of exact_age ticks whose posts it can reach.
near_outages as (
    select
        outages.*,
        outage_totals.exact_age,
        unnest(range(
            outages.from_tick // outage_totals.exact_age - 1,
            outages.to_tick // outage_totals.exact_age + 1
        )) as post_block
    from outages, outage_totals
),

segments as materialized (
    select
        exposure_segments.tag_index,
        exposure_segments.post_tick,
        greatest(exposure_segments.from_tick, exposure_segments.post_tick, 0) as from_tick,
        exposure_segments.to_tick,
        exposure_segments.post_tick // (select outage_totals.exact_age from outage_totals)
            as post_block,
        exposure_segments.follower_count * coalesce(batch_weights.weight, 1) as follower_count
    from exposure_segments
    left join batch_weights
        on
            exposure_segments.tag_index = batch_weights.tag_index
            and exposure_segments.source_key = batch_weights.source_key
    where
        exposure_segments.follower_count != 0
        and coalesce(exposure_segments.from_tick < exposure_segments.to_tick, true)
),

ages as (
    select
        segments.*,
        1 as observed_sign,
        (segments.post_tick >= 0)::integer as lifetime_sign,
        segments.from_tick - segments.post_tick as from_age,
        least(segments.to_tick, clock.last_tick + 1) - segments.post_tick as to_age
    from segments, clock
    union all
    select
        segments.*,
        0 as observed_sign,
        1 as lifetime_sign,
        greatest(segments.from_tick, clock.last_tick + 1) - segments.post_tick as from_age,
        least(segments.to_tick - segments.post_tick, clock.horizon) as to_age
    from segments, clock
    where segments.post_tick >= 0
    union all
    select
        segments.*,
        -1 as observed_sign,
        0 as lifetime_sign,
        greatest(segments.from_tick, near_outages.from_tick) - segments.post_tick as from_age,
        least(segments.to_tick, near_outages.to_tick, segments.post_tick + near_outages.exact_age)
        - segments.post_tick as to_age
    from segments
    inner join near_outages on segments.post_block = near_outages.post_block
),

-- Given the bins of its two ends, a segment's time in any bin is linear in the two ages.
bin_pairs as (
    select
        ages.tag_index,
        ages.observed_sign,
        ages.lifetime_sign,
        get_lag_bin(ages.from_age, clock.first_lag, clock.horizon, clock.lag_bin_count) as from_bin,
        get_lag_bin(ages.to_age - 1, clock.first_lag, clock.horizon, clock.lag_bin_count) as to_bin,
        sum(ages.follower_count) as follower_count,
        sum(ages.follower_count * ages.from_age) as from_age_sum,
        sum(ages.follower_count * ages.to_age) as to_age_sum
    from ages, clock
    where ages.from_age < ages.to_age
    group by all
),

spanned_bins as (
    select
        *,
        unnest(range(from_bin, to_bin + 1)) as lag_bin
    from bin_pairs
),

durations as (
    select
        spanned_bins.*,
        case
            when spanned_bins.lag_bin = spanned_bins.to_bin then spanned_bins.to_age_sum
            else spanned_bins.follower_count * lag_bins.to_age
        end - case
            when spanned_bins.lag_bin = spanned_bins.from_bin then spanned_bins.from_age_sum
            else spanned_bins.follower_count * coalesce(lag_bins.from_age, clock.horizon)
        end as duration
    from spanned_bins
    left join lag_bins on spanned_bins.lag_bin = lag_bins.lag_bin
    cross join clock
)

select
    durations.tag_index,
    durations.lag_bin::tinyint as lag_bin,
    sum(durations.duration * durations.observed_sign) * case
        when lag_bins.to_age <= outage_totals.exact_age then 1
        else outage_totals.observed_share
    end as observed,
    sum(durations.duration * durations.lifetime_sign) as lifetime
from durations
left join lag_bins on durations.lag_bin = lag_bins.lag_bin
cross join outage_totals
group by
    durations.tag_index,
    durations.lag_bin,
    lag_bins.to_age,
    outage_totals.exact_age,
    outage_totals.observed_share
