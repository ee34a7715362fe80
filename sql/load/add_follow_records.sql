-- Store the source records of edges that several sources hold, or that a deletion could name.
-- Reads: live_follows.
insert into _store.follow_sightings by name
with
tracked as (
    select followee_key, follower_key
    from live_follows
    inner join _store.follows using (followee_key, follower_key)
    where live_follows.record_id is not null or live_follows.source_id != follows.source_id
)

select distinct * from live_follows
semi join tracked using (followee_key, follower_key)
