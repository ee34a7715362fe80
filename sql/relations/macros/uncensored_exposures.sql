-- at_risk_exposures for the macro exposure, in which no user leaves the risk set.
-- depends: follower_exposures
-- materialize: inline
select
    tag_index,
    follower_key,
    start_t,
    end_t,
    period_end_step as exit_t
from follower_exposures
where start_t < end_t
