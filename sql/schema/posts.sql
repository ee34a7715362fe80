-- One row per post. The view `posts` is this, with `kept` opened into typed columns.
-- Where the source named no author for a parent, it is the author of the loaded parent post.
with
parent_authors as (
    select
        parents.post_id,
        min(users.user_id) as user_id
    from _store.posts as parents
    inner join _store.users on parents.user_key = users.user_key
    where
        parents.post_id in (
            select children.parent_id from _store.posts as children
            where children.parent_user_id is null and children.parent_id is not null
        )
    group by parents.post_id
)

select
    posts.post_key,
    posts.post_id,
    users.user_id,
    users.handle,
    posts.posted_at,
    posts.text,
    posts.lang,
    posts.parent_kind,
    posts.parent_id,
    coalesce(posts.parent_user_id, parent_authors.user_id) as parent_user_id,
    posts.kept
from _store.posts
inner join _store.users on posts.user_key = users.user_key
left join parent_authors on posts.parent_id = parent_authors.post_id
