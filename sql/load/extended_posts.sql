-- load/extended_sources for sources of posts.
-- Reads: predecessors, new_posts.
with
stored_records as (
    select source_id, user_key, digest as record_key from _store.posts
    union all
    select source_id, user_key, digest as record_key from _store.post_sightings
),

staged_records as (select source_id, user_key, digest as record_key from new_posts),

-- with: load/extended_sources
matches as (select * from extended_sources)

select * from matches
