-- One row per event_key at which a follower's k falls or rises: 4 × the step, plus 2 for a rise.
-- Sorting these is most of a ranking's cost, so an exposure that outlasts their risk has no end.
-- depends: at_risk_exposures
-- materialize: inline
with
sides (is_start) as (values (true), (false))

select
    at_risk_exposures.tag_index,
    at_risk_exposures.follower_key,
    case
        when sides.is_start then at_risk_exposures.start_t * 4 + 2
        else at_risk_exposures.end_t * 4
    end as event_key
from at_risk_exposures, sides
where sides.is_start or at_risk_exposures.end_t < at_risk_exposures.exit_t
