-- One row per original post with the tag $tag_key, for the $row_count with the most reposts in the
-- period. A repost of a repost counts for the root. A repost that leads to no root, because its
-- parent has no id or its parents form a cycle, is not counted.
-- depends: excluded_users, filtered_mentions, filtered_posts, settings
-- materialize: inline
with recursive
tagged_posts as (
    select post_key, posted_at from filtered_mentions
    where tag_key = $tag_key
),

reposts as not materialized (
    select * from filtered_posts
    where parent_kind = 'repost'
),

parent_counts as (
    select
        reposts.parent_id,
        min(reposts.parent_user_id) as parent_user_id,
        min(reposts.parent_handle) as parent_handle,
        count(*) as repost_count
    from reposts
    semi join tagged_posts on reposts.post_key = tagged_posts.post_key
    cross join settings
    where reposts.posted_at between settings.first_at and settings.last_at
    group by reposts.parent_id
),

-- Reposts that were reposted. With one parent per id, a descent from a root never enters a cycle.
intermediates as materialized (
    select
        post_id,
        min(parent_id) as parent_id,
        min(parent_user_id) as parent_user_id
    from reposts
    where post_id in (select children.parent_id from reposts as children)
    group by post_id
),

roots as (
    select
        intermediates.post_id,
        intermediates.parent_id as root_id,
        intermediates.parent_user_id as root_user_id
    from intermediates
    anti join intermediates as parents on intermediates.parent_id = parents.post_id
    union all
    select
        intermediates.post_id,
        roots.root_id,
        roots.root_user_id
    from roots
    inner join intermediates on roots.post_id = intermediates.parent_id
),

root_counts as (
    select
        root_id,
        min(root_user_id) as user_id,
        min(root_handle) as handle,
        sum(repost_count)::bigint as repost_count
    from (
        select
            parent_counts.parent_id as root_id,
            parent_counts.parent_user_id as root_user_id,
            parent_counts.parent_handle as root_handle,
            parent_counts.repost_count
        from parent_counts
        anti join intermediates on parent_counts.parent_id = intermediates.post_id
        union all by name
        select
            roots.root_id,
            roots.root_user_id,
            parent_counts.repost_count
        from parent_counts
        inner join roots on parent_counts.parent_id = roots.post_id
    )
    where root_id is not null
    group by root_id
),

-- This includes filtered posts, so that an excluded author is recognized.
stored_originals as (
    select
        posts.post_id,
        min(posts.post_key) as post_key,
        arg_min(posts.user_key, posts.post_key) as user_key
    from _store.posts
    semi join root_counts on posts.post_id = root_counts.root_id
    group by posts.post_id
),

authored_originals as (
    select
        root_counts.*,
        stored_originals.post_key,
        coalesce(stored_originals.user_key, users.user_key) as user_key
    from root_counts
    left join stored_originals on root_counts.root_id = stored_originals.post_id
    left join _store.users on root_counts.user_id = users.user_id
)

select
    authored_originals.root_id as post_id,
    users.user_id,
    coalesce(users.handle, authored_originals.handle) as handle,
    filtered_posts.posted_at,
    authored_originals.repost_count as reposts,
    filtered_posts.text
from authored_originals
anti join excluded_users on authored_originals.user_key = excluded_users.user_key
left join _store.users on authored_originals.user_key = users.user_key
left join filtered_posts on authored_originals.post_key = filtered_posts.post_key
where
    filtered_posts.post_key is null
    or filtered_posts.post_key in (select tagged_posts.post_key from tagged_posts)
order by
    authored_originals.repost_count desc,
    filtered_posts.posted_at asc,
    authored_originals.root_id asc
limit $row_count
