-- The rows of sampled_edge_exceptions, in ticks. follow_tick is null if the tag has no such edge.
-- depends: bounds, clock, sampled_edge_exceptions
-- materialize: table
select
    exceptions.tag_index,
    exceptions.followee_key,
    exceptions.follower_key,
    case
        when exceptions.followed_at <= bounds.last_at
            then greatest(
                aux_tick_of_follow(exceptions.followed_at, clock.resolution, clock.shift_us)
                - clock.tick_zero,
                0
            )
    end as follow_tick
from sampled_edge_exceptions as exceptions, bounds, clock
