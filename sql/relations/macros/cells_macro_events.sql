-- The trial events of the macro cells as sort keys.
-- depends: trial_events
-- materialize: inline
select follower_key as sort_key, event_key from trial_events
