-- One row: the settings of the continuous model that the data decided.
-- depends: clock
-- materialize: inline
select
    aux_step_label(resolution) as resolution,
    horizon * tick_us // 1000000 as horizon_seconds
from clock
