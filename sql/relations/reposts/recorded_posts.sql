-- One row per tag and post that the data shows to have the tag from another user. That is any
-- repost but of one's own post; and a reply to or quote of a post with the tag or, if the parent is
-- not loaded, of a user who had posted the tag. source_key is null if the author is unknown.
-- source_at is the time of the source's post, and null if no post of theirs has the tag.
-- is_direct says that no other repost can lie between the two. has_audience is false
-- if followers are known, but none of the source's.
-- depends: export_properties, followed_parents, known_followers, parents, tag_posts, via_parents
-- materialize: table
with
children as materialized (
    select
        tag_posts.tag_index,
        tag_posts.user_key,
        tag_posts.posted_at,
        parents.parent_kind,
        parents.parent_hash,
        coalesce(via_parents.parent_key, parents.parent_key) as parent_key,
        coalesce(via_parents.parent_at, parents.parent_at) as parent_at,
        coalesce(via_parents.source_key, parents.source_key) as source_key,
        parents.parent_kind != 'repost' or export_properties.has_direct_parents
        or via_parents.post_key is not null or parents.is_parent_repost is true as is_direct,
        followed_parents.post_key is not null as is_followed
    from tag_posts
    inner join parents on tag_posts.post_key = parents.post_key
    left join via_parents on tag_posts.post_key = via_parents.post_key
    left join followed_parents on tag_posts.post_key = followed_parents.post_key
    cross join export_properties
    where
        tag_posts.user_key is distinct from coalesce(via_parents.source_key, parents.source_key)
        -- This breaks a cycle of parents at its earliest post.
        and (parents.is_parent_repost and parents.parent_at > tag_posts.posted_at) is not true
),

unloaded as (
    select * from children
    where parent_key is null
),

source_posts as (
    select tag_posts.* from tag_posts
    semi join unloaded
        on tag_posts.tag_index = unloaded.tag_index and tag_posts.user_key = unloaded.source_key
),

dated as (
    select
        children.*,
        tag_posts.posted_at as source_at
    from children
    left join tag_posts
        on children.tag_index = tag_posts.tag_index and children.parent_key = tag_posts.post_key
    where children.parent_key is not null
    union all
    select
        unloaded.*,
        source_posts.posted_at as source_at
    from unloaded
    asof left join source_posts
        on
            unloaded.tag_index = source_posts.tag_index
            and unloaded.source_key = source_posts.user_key
            and unloaded.posted_at >= source_posts.posted_at
)

select
    dated.* exclude (parent_key),
    known_followers.is_reported is true as is_reported,
    coalesce(known_followers.followers, 0) > 0
    or not (export_properties.has_follows or export_properties.has_follower_counts) as has_audience
from dated
left join known_followers on dated.source_key = known_followers.user_key
cross join export_properties
where dated.parent_kind = 'repost' or dated.source_at <= dated.posted_at
