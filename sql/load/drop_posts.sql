-- Delete posts, with their mentions and source records.
-- Reads: dropped_keys.
delete from _store.posts
where post_key in (select dropped_keys.post_key from dropped_keys);

delete from _store.mentions
where post_key in (select dropped_keys.post_key from dropped_keys);

delete from _store.post_sightings
where post_key in (select dropped_keys.post_key from dropped_keys);

drop table dropped_keys;
