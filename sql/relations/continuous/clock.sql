-- One row: the resolution of the timestamps, the period in ticks of that resolution (0 to
-- last_tick), and the lag bins. They double in length from first_lag ticks up to `horizon` ticks.
-- depends: bounds, extent, mention_minutes
-- materialize: table
with
gaps as (
    select
        first_us,
        last_us,
        mention_count,
        midnight_count,
        first_us - lag(last_us) over in_time as gap_us,
        sum(mention_count) over in_time / sum(mention_count) over () as cumulative_share
    from mention_minutes
    window in_time as (order by first_us)
),

candidates as (
    select unnest([1, 5, 10, 15, 30, 60, 180, 360, 720, 1440, 10080]) * 60000000::bigint as width_us
),

-- Local dates are whole days apart, except for an hour when daylight saving time changes.
grids as (
    select candidates.width_us
    from candidates, gaps
    where gaps.gap_us is not null
    group by candidates.width_us
    having
        count(*) filter (
            gaps.first_us = gaps.last_us
            and (
                gaps.gap_us % candidates.width_us = 0
                or least(candidates.width_us, gaps.gap_us) >= 23 * 3600000000
                and (gaps.gap_us + 3600000000) % candidates.width_us in (0, 7200000000)
            )
        ) >= 0.9 * count(*)
),

coarsest_grid as (select max(width_us) as width_us from grids),

summary as (
    select
        min(gaps.first_us) as first_us,
        max(gaps.last_us) as last_us,
        max(gaps.last_us) filter (gaps.last_us < epoch_us(bounds.first_at)) as last_history_us,
        min(gaps.first_us) filter (gaps.cumulative_share >= 0.5) as median_us,
        min(gaps.last_us) filter (gaps.cumulative_share >= 0.95)
        - min(gaps.first_us) filter (gaps.cumulative_share >= 0.05) as central_span_us,
        coalesce(
            any_value(coarsest_grid.width_us),
            case when bool_or(gaps.last_us % 1000000 != 0) then 1000 else 1000000 end
        ) as finest_grid_us,
        -- Dates among exact times cannot be placed within their day, so all count as dates.
        finest_grid_us < 3600000000 and count(*) filter (gaps.midnight_count > 0) >= 3
        and sum(gaps.midnight_count) >= 0.1 * sum(gaps.mention_count) as has_mixed_dates,
        case when has_mixed_dates then 86400000000 else finest_grid_us end as grid_us
    from gaps, bounds, coarsest_grid
),

resolved as (
    select
        summary.*,
        greatest(epoch_us(bounds.first_at), summary.first_us) as start_us,
        case
            when aux_months_in(extent.spacing) > 0 then extent.spacing
            else to_microseconds(summary.grid_us)
        end as resolution,
        -- Moves the grid to the start of a tick, with two hours' tolerance for local dates.
        case
            when aux_months_in(extent.spacing) > 0 or summary.has_mixed_dates then 0
            when summary.grid_us < 86400000000 then -(summary.median_us % summary.grid_us)
            else 7200000000 - summary.median_us % summary.grid_us
        end as shift_us
    from summary, bounds, extent
),

measured as (
    select
        *,
        epoch_us(resolution) as tick_us,
        greatest(
            aux_tick_number(start_us, resolution, shift_us),
            aux_tick_number(last_history_us, resolution, shift_us) + 1
        ) as tick_zero,
        greatest(120000000 // epoch_us(resolution), 1) as first_lag
    from resolved
),

limited as (
    select
        *,
        greatest(
            least(
                greatest(
                    round(central_span_us / tick_us)::bigint // 2,
                    -- A short log shows longer lags than its busiest part does.
                    round(least(0.8 * (last_us - first_us), 7 * 86400000000) / tick_us)::bigint
                ),
                greatest(30 * 86400000000 // tick_us, 8)
            ),
            2 * first_lag
        ) as horizon
    from measured
)

select
    resolution,
    has_mixed_dates,
    tick_us,
    shift_us,
    tick_zero,
    greatest(aux_tick_number(last_us, resolution, shift_us) - tick_zero, 0) as last_tick,
    first_lag,
    horizon,
    -- With coarse timestamps, a post that ties with an adoption may be later than it. A repeated
    -- post then counts from the next tick, or it would hide the one that certainly came first.
    (first_lag = 1)::integer as repeat_delay,
    (1 + round(log2(horizon / first_lag)))::integer as lag_bin_count
from limited
