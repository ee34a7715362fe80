-- One row per step of the period, with its first instant: the inverse of aux_step_number.
-- depends: settings
-- materialize: inline
with
numbers as (
    select
        unnest(range(1, last_t + 1))::integer as t,
        step_zero,
        step_interval
    from settings
)

select
    t,
    case
        when aux_months_in(step_interval) = 0
            then make_timestamptz((t + step_zero) * epoch_us(step_interval))
        else
            make_timestamptz(0)
            + to_months(((t + step_zero) * aux_months_in(step_interval))::integer)
    end as starts_at
from numbers
