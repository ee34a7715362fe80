-- One row: the step of the exposure curve for a tag with a median delay of $delay_seconds. It is
-- the finest default step that holds that delay, or else the ranking's step.
-- depends: clock, settings
-- materialize: inline
with
candidates as (
    select unnest([1, 10, 60, 360, 1440, 10080]) * 60000000::bigint as width_us
),

finest as (
    select to_microseconds(min(candidates.width_us)) as step_interval
    from candidates, settings, clock
    where
        candidates.width_us >= $delay_seconds::double * 1e6
        and candidates.width_us >= clock.tick_us
        and epoch_us(settings.last_at) - epoch_us(settings.first_at) <= 100000 * candidates.width_us
)

select aux_step_label(coalesce(finest.step_interval, settings.step_interval)) as step
from finest, settings
