-- One row per stored post that still holds something of a deleted post or account: the content of
-- the original that it reposts, or a parent or `via_id` that names the account.
-- A Bluesky post id has its author's id as its third segment.
with
records as (
    select post_key, text, kept, parent_kind, parent_id, parent_user_id, via_id from _store.posts
    union all
    select post_key, text, kept, parent_kind, parent_id, parent_user_id, via_id
    from _store.post_sightings
),

deleted_accounts as (select user_id from _store.deletions),

account_posts as (
    select record_id from _store.deletions
    where user_id is not null
),

flags as (
    select
        post_key,
        parent_user_id in (select deleted_accounts.user_id from deleted_accounts)
        or parent_id in (select account_posts.record_id from account_posts) as has_deleted_author,
        split_part(via_id, '/', 3) in (select deleted_accounts.user_id from deleted_accounts)
        or via_id in (select account_posts.record_id from account_posts) as has_deleted_via,
        parent_id in (select deletions.record_id from _store.deletions) as has_deleted_parent,
        parent_kind = 'repost'
        and (text is not null or kept is distinct from erase_text_entries(kept)) as has_content
    from records
    where parent_kind is not null or via_id is not null
)

select
    post_key,
    bool_or(has_deleted_author) as erases_parent,
    bool_or(has_deleted_via) as erases_via,
    bool_or(has_content and (has_deleted_author or has_deleted_parent)) as erases_content
from flags
where has_deleted_author or has_deleted_via or (has_content and has_deleted_parent)
group by post_key
