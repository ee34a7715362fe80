-- model_edges for all users.
-- depends: clock, edges
-- materialize: inline, not materialized
select
    edges.followee_key,
    edges.follower_key,
    aux_tick_of_follow(edges.followed_at, clock.resolution, clock.shift_us)
    - clock.tick_zero as follow_tick,
    null::boolean as is_mutual
from edges, clock
