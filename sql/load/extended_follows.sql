-- load/extended_sources for sources of follows.
-- Reads: predecessors, keyed_follows.
with
stored_records as (
    select source_id, follower_key as user_key, followee_key as record_key from _store.follows
    union all
    select source_id, follower_key as user_key, followee_key as record_key
    from _store.follow_sightings
),

staged_records as (
    select source_id, follower_key as user_key, followee_key as record_key from keyed_follows
),

-- with: load/extended_sources
matches as (select * from extended_sources)

select * from matches
