-- One row per window of length $period, one starting $every so often, that lies within the data's
-- period, which ends at $final_at. They are counted back from there: `age` 0 is the newest. With no
-- $period, it is the longest default step that fits three times. Where that would hold too few
-- coarse timestamps to show an order, or times are period numbers, it is a third of them, from 2.
-- depends: bounds, extent, filtered_mentions
-- materialize: manual
with
whole as (
    select
        bounds.first_at,
        bounds.first_at <= extent.first_at as starts_with_data,
        extent.spacing,
        format.counts_periods,
        $final_at::timestamptz + interval '1 microsecond' as end_at,
        coalesce(
            list_filter(
                ['1y', '3mon', '1mon', '7d', '1d', '6h', '1h']::interval[],
                lambda candidate: end_at - 3 * candidate >= bounds.first_at
            )[1],
            interval '10 minutes'
        ) as usual
    from bounds, extent, _store.format
),

lengths as (
    select
        *,
        case
            when $period is not null then aux_step_width($period)
            when counts_periods or (usual < 3 * spacing and epoch_us(spacing) % 3600000000 = 0)
                then
                    spacing
                    * greatest(2, (epoch_us(end_at) - epoch_us(first_at)) // epoch_us(3 * spacing))
            else usual
        end as period,
        coalesce(aux_step_width($every), period) as every
    from whole
),

windows as (
    select
        ages.age,
        lengths.end_at - ages.age * lengths.every as period_end,
        period_end - lengths.period as period_start,
        aux_step_label(lengths.period) as period,
        aux_step_label(lengths.every) as every
    from lengths, range($most) as ages (age)
    where
        period_start >= lengths.first_at
        -- The first post of a log comes a little after its collection began.
        or lengths.starts_with_data
        and epoch_us(lengths.first_at) - epoch_us(period_start) <= epoch_us(lengths.period) / 20
)

select
    windows.*,
    exists(
        select 1 from filtered_mentions
        where
            filtered_mentions.posted_at >= windows.period_start
            and filtered_mentions.posted_at < windows.period_end
    ) as has_mentions
from windows
order by windows.age
