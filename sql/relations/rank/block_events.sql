-- The trial events of a single tag as sort keys.
-- depends: trial_events
-- materialize: inline
select
    follower_key as sort_key,
    cast_to_type(event_key, getvariable('_hashtagdb_event_key')) as event_key
from trial_events
