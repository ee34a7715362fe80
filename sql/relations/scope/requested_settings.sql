-- One row: requested_period, with the options that settings reads.
-- depends: requested_period
-- materialize: table
select
    requested_since,
    requested_until,
    $step::varchar as requested_step,
    $model::varchar as requested_model,
    $lookback::bigint as requested_lookback,
    $paper::boolean as requested_paper
from requested_period
