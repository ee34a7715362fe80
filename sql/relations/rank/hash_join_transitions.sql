-- exposure_transitions for the followers with keys from $first_key to $last_key.
-- depends: exposure_transitions
-- bind: edges = partition_edges, adoption_events = partition_adoption_events
-- bind: unpacked_events = trial_events
-- inline: exposure_transitions
-- materialize: inline
select * from exposure_transitions
