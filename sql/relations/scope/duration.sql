-- One row: $duration as aux_step_width reads it, or null if it is no length of time. Where times
-- are period numbers, a bare number counts periods.
-- materialize: inline
with
spelt as (
    select
        case
            when counts_periods and regexp_full_match(trim($duration), '\d+')
                then trim($duration) || 'd'
            else $duration
        end as duration
    from _store.format
)

select case when aux_step_width(duration) is not null then duration end as duration
from spelt
