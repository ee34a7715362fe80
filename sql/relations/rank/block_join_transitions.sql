-- hash_join_transitions for one large tag whose users post it once.
-- depends: exposure_transitions
-- bind: adoption_events = partition_adoption_events, at_risk_exposures = block_at_risk_exposures
-- bind: events = block_events
-- inline: exposure_transitions
-- materialize: inline
select * from exposure_transitions
