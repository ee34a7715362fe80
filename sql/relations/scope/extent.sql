-- One row, or none without mentions: their first and last instant, and their typical spacing.
-- Outliers are left out: under 1% of the mentions, at either end, beyond a gap longer than the
-- span of all the rest. So are the mentions before the collection began, unless there is no other.
-- depends: collection, filtered_mentions
-- bind: collection = stored_collection
-- materialize: table
with
all_minutes as (
    select
        min(epoch_us(posted_at)) as first_us,
        max(epoch_us(posted_at)) as last_us,
        count(*) as mentions
    from filtered_mentions
    group by epoch_us(posted_at) // 60000000
),

collection_bounds as (
    select
        min(history_at) as history_at,
        min(collection_start_at) as collection_start_at
    from collection
),

minutes as (
    select all_minutes.*
    from all_minutes, collection_bounds
    qualify coalesce(
        all_minutes.last_us >= epoch_us(collection_bounds.collection_start_at)
        or max(all_minutes.last_us) over () < epoch_us(collection_bounds.collection_start_at),
        true
    )
),

gaps as (
    select
        first_us,
        last_us,
        first_us - lag(last_us) over in_time as gap_before,
        lead(first_us) over in_time - last_us as gap_after,
        sum(mentions) over in_time - mentions as mentions_before,
        sum(mentions) over () - sum(mentions) over in_time as mentions_after,
        sum(mentions) over () / 100 as allowance
    from minutes
    window in_time as (order by first_us)
),

core as (
    select
        min(last_us) filter (mentions_after < allowance)
        - max(first_us) filter (mentions_before < allowance) as span
    from gaps
),

starts as (
    select gaps.* from gaps, core
    where gaps.mentions_before < gaps.allowance and coalesce(gaps.gap_before > core.span, true)
),

ends as (
    select gaps.* from gaps, core
    where gaps.mentions_after < gaps.allowance and coalesce(gaps.gap_after > core.span, true)
),

narrowest as (
    select
        starts.first_us,
        ends.last_us
    from starts, ends
    where coalesce(least(starts.gap_before, ends.gap_after) > ends.last_us - starts.first_us, true)
    order by ends.last_us - starts.first_us, starts.first_us
    limit 1
),

stamps as (
    select
        gaps.first_us,
        gaps.last_us,
        case when gaps.first_us > narrowest.first_us then gaps.gap_before end as gap
    from narrowest
    inner join gaps on gaps.first_us between narrowest.first_us and narrowest.last_us
),

outliers as (
    select coalesce(sum(all_minutes.mentions), 0)::bigint as strays
    from all_minutes, narrowest, collection_bounds
    where
        all_minutes.last_us < least(narrowest.first_us, epoch_us(collection_bounds.history_at))
        or all_minutes.first_us > narrowest.last_us
)

select
    make_timestamptz(min(first_us)) as first_at,
    make_timestamptz(max(last_us)) as last_at,
    case
        when bool_or(last_us % 86400000000 != 0)
            then to_microseconds(coalesce(quantile_disc(gap, 0.25), 0))
        -- These are dates. A few far apart are still dates, unless they keep a rhythm.
        when count(gap) >= 1 and bool_and(day(make_timestamp(last_us)) = 1) then interval '1 month'
        when count(gap) >= 2 and min(gap) >= 28 * 86400000000 and max(gap) <= 31 * 86400000000
            then interval '1 month'
        when count(gap) >= 2 and bool_and(gap % (7 * 86400000000) = 0) then interval '7 days'
        else interval '1 day'
    end as spacing,
    strays,
    history_at,
    collection_start_at
from stamps, outliers, collection_bounds
group by strays, history_at, collection_start_at
