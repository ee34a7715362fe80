-- Delete the stored edges that are staged again, deleted, or seen by a removed source, and put
-- their source records by other sources in restaged_follows. An edge from one source is its own
-- record.
-- Reads: keyed_follows, deleted_users. Variable: removed_source_ids.
create temp table restaged_edges as
select followee_key, follower_key from _store.follows
semi join keyed_follows using (followee_key, follower_key)
union
select followee_key, follower_key from _store.follows
where
    list_contains(getvariable('removed_source_ids'), source_id)
    or followee_key in (select user_key from deleted_users)
    or follower_key in (select user_key from deleted_users)
union
select followee_key, follower_key from _store.follow_sightings
where
    list_contains(getvariable('removed_source_ids'), source_id)
    or record_id in (select deletions.record_id from _store.deletions);

insert into restaged_follows by name
with
source_records as (
    select * from _store.follow_sightings
    union all by name
    select * exclude (load_id) from _store.follows
    anti join _store.follow_sightings using (followee_key, follower_key)
)

select * from source_records
semi join restaged_edges using (followee_key, follower_key)
where not list_contains(getvariable('removed_source_ids'), source_id);

delete from _store.follows
using restaged_edges
where
    follows.followee_key = restaged_edges.followee_key
    and follows.follower_key = restaged_edges.follower_key;

delete from _store.follow_sightings
using restaged_edges
where
    follow_sightings.followee_key = restaged_edges.followee_key
    and follow_sightings.follower_key = restaged_edges.follower_key;
