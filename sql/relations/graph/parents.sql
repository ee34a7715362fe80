-- One row per repost, reply or quote, with its parent and that post's author where they are known.
-- parent_hash is equal for posts with the same parent, whether or not that is loaded; without
-- its id, for those with the same author and text. Ids are
-- joined by their 64-bit hashes, which is several times faster than by text.
-- depends: filtered_posts, filtered_users
-- materialize: table
with
children as not materialized (
    select * from filtered_posts
    where parent_kind is not null
),

originals as (
    select
        hash(post_id) as post_hash,
        min(post_key) as post_key,
        min(user_key) as user_key,
        min(posted_at) as posted_at,
        bool_or(parent_kind = 'repost') as is_repost
    from filtered_posts
    where post_id is not null and hash(post_id) in (select hash(children.parent_id) from children)
    group by post_hash
)

select
    children.post_key,
    children.user_key,
    children.posted_at,
    children.parent_kind::enum('quote', 'reply', 'repost') as parent_kind,
    hash(coalesce(
        children.parent_id,
        nullif(concat(coalesce(children.parent_user_id, children.parent_handle), children.text), '')
    )) as parent_hash,
    originals.post_key as parent_key,
    originals.posted_at as parent_at,
    originals.is_repost as is_parent_repost,
    coalesce(named.user_key, originals.user_key) as source_key
from children
left join filtered_users as named on children.parent_user_id = named.user_id
left join originals on hash(children.parent_id) = originals.post_hash
