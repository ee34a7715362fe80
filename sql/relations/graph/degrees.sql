-- One row per user in the graph.
-- depends: edges
-- materialize: table
with
in_degrees as (
    select
        followee_key as user_key,
        count(*) as followers
    from edges
    group by followee_key
),

out_degrees as (
    select
        follower_key as user_key,
        count(*) as followees
    from edges
    group by follower_key
)

select
    coalesce(in_degrees.user_key, out_degrees.user_key) as user_key,
    coalesce(in_degrees.followers, 0) as followers,
    coalesce(out_degrees.followees, 0) as followees
from in_degrees
full join out_degrees on in_degrees.user_key = out_degrees.user_key
