-- One row per staged post, with the key that it would take if it is new.
-- A post is known by its id; without one, by its author, time and text, or else its tags or its
-- parent. Digests are only compared within one author's posts, where 64 bits are ample.
-- Reads: staged_mentions.
with
tag_digests as (
    select
        staged_row,
        bit_xor(tag_digest) as digest
    from staged_mentions
    where (select bool_or(post_id is null and text is null) from staged_posts)
    group by staged_row
)

select
    staged_posts.rowid as staged_row,
    (select coalesce(max(post_key), 0) from _store.posts) + 1 + staged_posts.rowid as post_key,
    users.user_key,
    case
        when staged_posts.post_id is not null then md5_number_lower(staged_posts.post_id)
        else xor(
            coalesce(
                md5_number_lower(staged_posts.text),
                tag_digests.digest,
                md5_number_lower(staged_posts.parent_id),
                0
            ),
            (epoch_us(staged_posts.posted_at) + (1::bigint << 62))::ubigint
        )
    end as digest,
    staged_posts.posted_at
from staged_posts
inner join _store.users on staged_posts.user_id = users.user_id
left join tag_digests on staged_posts.rowid = tag_digests.staged_row
