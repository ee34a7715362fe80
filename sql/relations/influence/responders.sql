-- One row per user and another who had reposted, answered or quoted them by the end of the period.
-- depends: bounds, parents
-- materialize: table
select distinct
    parents.source_key as followee_key,
    parents.user_key as follower_key
from parents, bounds
where parents.source_key != parents.user_key and parents.posted_at <= bounds.last_at
