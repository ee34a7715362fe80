-- One row: whether the graph has the followee list of nearly every user. If so, a user without
-- followees follows nobody; if not, their list is unknown. Users count by their followers, because
-- a well-followed user nearly always follows someone.
-- depends: degrees
-- materialize: table
select
    coalesce(sum(followers) filter (followees > 0) >= 0.95 * sum(followers), false) as is_complete,
    coalesce(sum(followers), 0)::bigint as edge_count,
    count(*) filter (followees > 0) as follower_count,
    case when is_complete then count(*) else follower_count end as user_count
from degrees
