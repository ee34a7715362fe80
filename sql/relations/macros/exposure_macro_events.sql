-- The exposure events of the macro exposure as sort keys.
-- depends: exposure_events
-- materialize: inline
select follower_key as sort_key, event_key from exposure_events
