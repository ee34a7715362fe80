-- One row per follower group's tag_index and exposure interval of one of its hubs.
-- depends: follower_groups, hub_intervals
-- materialize: table
select hub_intervals.* replace (follower_groups.group_index as tag_index)
from follower_groups
inner join hub_intervals on follower_groups.tag_index = hub_intervals.tag_index
where follower_groups.hub_mask & hub_intervals.hub_bit != 0
