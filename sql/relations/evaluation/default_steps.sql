-- One row per step worth comparing: the default one, a quarter of it if the timestamps are that
-- fine, and four times it if that leaves ten steps.
-- depends: extent, settings
-- materialize: inline
with
candidates as (
    select to_microseconds(epoch_us(settings.step_interval) // 4) as step_interval
    from settings, extent
    where epoch_us(settings.step_interval) // 4 >= epoch_us(extent.spacing)
    union all
    select step_interval from settings
    union all
    select step_interval * 4 as step_interval from settings
    where last_t >= 40
)

select aux_step_label(step_interval) as step
from candidates
order by step_interval
