-- hash_join_transitions per follower group, with a k that leaves out the follower group's hubs.
-- depends: exposure_transitions
-- bind: edges = partition_edges, follower_exposures = group_exposures
-- bind: adoption_events = group_adoption_events, unpacked_events = group_events
-- inline: exposure_transitions
-- materialize: table
select * from exposure_transitions
