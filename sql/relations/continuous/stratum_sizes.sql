-- One row: the users at risk with a draw below $stratum_limit in each stratum, and their edges.
-- depends: user_activity
-- materialize: table
with
strata as (
    select
        stratum,
        count(*) as user_count,
        sum(followee_count) as edge_count
    from user_activity
    where is_at_risk and draw < $stratum_limit
    group by stratum
)

select
    coalesce(list({ 'stratum': stratum, 'user_count': user_count }), []) as strata,
    sum(user_count)::bigint as user_count,
    sum(edge_count)::bigint as edge_count
from strata
