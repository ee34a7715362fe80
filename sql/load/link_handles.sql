-- Where a source named a parent's author by handle alone, look that user up. A handle can pass
-- to another user, so the author of the loaded parent post takes precedence.
with
users_by_handle as (
    select
        lower(coalesce(handle, user_id)) as handle,
        arg_max(user_id, (coalesce(handle_at, '-infinity'), user_id)) as user_id
    from _store.users
    group by all
),

links as (
    select
        posts.post_key,
        coalesce(parent_authors.user_id, users_by_handle.user_id) as user_id
    from _store.posts
    left join users_by_handle on lower(posts.parent_handle) = users_by_handle.handle
    left join _store.posts as parents on posts.parent_id = parents.post_id
    left join _store.users as parent_authors on parents.user_key = parent_authors.user_key
    where
        posts.parent_handle is not null
        and posts.parent_user_id
        is distinct from coalesce(parent_authors.user_id, users_by_handle.user_id)
)

update _store.posts
set parent_user_id = links.user_id
from links
where posts.post_key = links.post_key
