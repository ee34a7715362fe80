-- One row per collector outage in the period, from from_tick up to but excluding to_tick. It is a
-- gap in the mentions of all tags in which the rates on both sides predict at least 40. A burst
-- that tapers off before a gap is not followed by an outage, and neither is a gap that recurs at
-- the same time of day or week.
-- depends: clock, mention_minutes
-- materialize: table
with
gaps as materialized (
    select
        mention_minutes.last_us as from_us,
        lead(mention_minutes.first_us) over in_time as to_us,
        greatest(clock.tick_us, 60000000) as unit_us,
        (to_us - from_us) / unit_us - 1 as empty_units,
        -- The mean distance between non-empty minutes, in units.
        greatest((from_us - lag(from_us, 20) over in_time) / 20 / unit_us, 1) as spacing_before,
        greatest((from_us - lag(from_us, 3) over in_time) / 3 / unit_us, 1) as recent_spacing,
        greatest((lead(mention_minutes.first_us, 21) over in_time - to_us) / 20 / unit_us, 1)
            as spacing_after,
        min(mention_minutes.mention_count) over neighbors as min_mention_count,
        count(*) over neighbors as neighbor_count
    from mention_minutes, clock
    window
        in_time as (order by mention_minutes.first_us),
        neighbors as (order by mention_minutes.first_us rows between 20 preceding and 21 following)
),

unexplained as materialized (
    select
        gaps.from_us,
        gaps.to_us,
        aux_tick_number(gaps.from_us, clock.resolution, clock.shift_us) + 1 - clock.tick_zero
            as from_tick,
        aux_tick_number(gaps.to_us, clock.resolution, clock.shift_us) - clock.tick_zero as to_tick
    from gaps, clock
    where
        gaps.neighbor_count = 42
        and gaps.empty_units >= 1
        and gaps.recent_spacing <= 2.5 * gaps.spacing_before
        and gaps.empty_units / greatest(gaps.spacing_before, gaps.spacing_after)
        * case
            when greatest(gaps.spacing_before, gaps.spacing_after) <= 1.25
                then gaps.min_mention_count
            else 1
        end >= 40
),

shifted as (
    select
        from_us,
        to_us - from_us as length_us,
        (from_us + to_us) // 2 + unnest([-14, -7, -2, -1, 1, 2, 7, 14]) * 86400000000 as middle_us
    from unexplained
),

recurring as (
    select shifted.from_us
    from shifted
    asof inner join gaps on shifted.middle_us >= gaps.from_us
    where
        gaps.from_us != shifted.from_us
        and shifted.middle_us < gaps.to_us
        and gaps.to_us - gaps.from_us >= 0.75 * shifted.length_us
    group by shifted.from_us
    having count(*) >= 2
)

select
    greatest(unexplained.from_tick, 0) as from_tick,
    unexplained.to_tick
from unexplained
anti join recurring on unexplained.from_us = recurring.from_us
where unexplained.to_tick > greatest(unexplained.from_tick, 0)
