-- One row per post with several source records: the earliest time, the longest text, the best-known
-- parent, the highest follower count, and the tags and kept columns of them all.
-- Reads: duplicate_posts.
with
merged as (
    select
        user_key,
        digest,
        min(post_key) as post_key,
        min(posted_at) as posted_at,
        min(source_id) as source_id,
        max(post_id) as post_id,
        max(record_id) as record_id,
        arg_max(text, (strlen(text), text)) as text,
        max(lang) as lang,
        max(reported_followers) as reported_followers,
        max(via_id) as via_id,
        arg_min(
            {
                'parent_kind': parent_kind,
                'parent_id': parent_id,
                'parent_user_id': parent_user_id,
                'parent_handle': parent_handle
            },
            (
                list_position(['repost', 'reply', 'quote'], parent_kind),
                parent_id,
                parent_user_id,
                parent_handle
            )
        ) as parent,
        list_sort(flatten(list(map_entries(kept)))) as entries,
        list_sort(flatten(list(map_keys(kept)))) as names,
        list_distinct(flatten(list(tag_keys))) as tag_keys,
        min(source_id) != max(source_id) as is_shared
    from duplicate_posts
    group by user_key, digest
)

select
    * exclude (parent, entries, names),
    parent.parent_kind,
    parent.parent_id,
    parent.parent_user_id,
    parent.parent_handle,
    case
        when entries != []
            then map_from_entries([
                entries[list_position(names, name)] for name in list_sort(list_distinct(names))
            ])
    end as kept
from merged
