-- follower_exposures from one range of followees to one range of followers.
-- depends: follower_exposures
-- bind: edges = block_edges, exposure_intervals = block_intervals
create or replace temp macro block_exposures(
    first_followee, last_followee, first_follower, last_follower
) as table
    select * from follower_exposures
