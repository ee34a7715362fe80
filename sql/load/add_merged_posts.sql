-- Store the posts seen more than once, and the source records of those that several sources hold.
-- Reads: merged_posts, duplicate_posts. Variable: load_id.
insert into _store.posts by name
select
    * exclude (tag_keys, is_shared),
    getvariable('load_id') as load_id
from merged_posts;

insert into _store.post_sightings by name
select distinct
    merged_posts.post_key,
    duplicate_posts.* exclude (post_key)
from duplicate_posts
inner join merged_posts
    on
        duplicate_posts.user_key = merged_posts.user_key
        and duplicate_posts.digest = merged_posts.digest
where merged_posts.is_shared;
