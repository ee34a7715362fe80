-- Find the stored posts that are staged again or that a removed source saw, and put their
-- source records by other sources in duplicate_posts. A post from one source is its own source
-- record.
-- Reads: keyed_posts. Variable: removed_source_ids.
create temp table dropped_keys as
select posts.post_key
from _store.posts
semi join keyed_posts on posts.user_key = keyed_posts.user_key and posts.digest = keyed_posts.digest
union
select post_key from _store.posts
where list_contains(getvariable('removed_source_ids'), source_id)
union
select post_key from _store.post_sightings
where list_contains(getvariable('removed_source_ids'), source_id);

insert into duplicate_posts by name
with
direct_tags as (
    select
        mentions.post_key,
        list_sort(list(mentions.tag_key)) as tag_keys
    from _store.mentions
    semi join dropped_keys on mentions.post_key = dropped_keys.post_key
    where not mentions.is_inherited
    group by mentions.post_key
),

source_records as (
    select post_sightings.*
    from _store.post_sightings
    semi join dropped_keys on post_sightings.post_key = dropped_keys.post_key
    union all by name
    select
        posts.* exclude (load_id, parent_user_id),
        -- An author who was found by their handle will be looked up again.
        case when posts.parent_handle is null then posts.parent_user_id end as parent_user_id,
        direct_tags.tag_keys
    from _store.posts
    semi join dropped_keys on posts.post_key = dropped_keys.post_key
    anti join _store.post_sightings on posts.post_key = post_sightings.post_key
    left join direct_tags on posts.post_key = direct_tags.post_key
)

select * from source_records
where not list_contains(getvariable('removed_source_ids'), source_id);
