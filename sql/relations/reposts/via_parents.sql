-- One row per repost that names the loaded repost through which its author found the original.
-- depends: filtered_posts
-- materialize: table
select
    reposts.post_key,
    min(originals.post_key) as parent_key,
    min(originals.posted_at) as parent_at,
    arg_min(originals.user_key, originals.post_key) as source_key
from filtered_posts as reposts
inner join filtered_posts as originals on reposts.via_id = originals.post_id
where reposts.parent_kind = 'repost' and reposts.user_key != originals.user_key
group by reposts.post_key
