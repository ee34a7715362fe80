-- Give each repost the tags of its original, and of that one's if it is a repost too.
-- Recomputed on each load, because an original can be added or removed later.
create temp table inherited_mentions as
with recursive
reposts as materialized (
    select
        reposts.post_key,
        reposts.user_key,
        reposts.posted_at,
        originals.post_key as original_key
    from _store.posts as reposts
    inner join _store.posts as originals on reposts.parent_id = originals.post_id
    where reposts.parent_kind = 'repost'
),

direct_mentions as not materialized (
    select post_key, tag_key from _store.mentions
    where not is_inherited
),

missing_tags as (
    select
        reposts.post_key,
        original_tags.tag_key
    from reposts
    inner join direct_mentions as original_tags on reposts.original_key = original_tags.post_key
    anti join direct_mentions
        on
            reposts.post_key = direct_mentions.post_key
            and original_tags.tag_key = direct_mentions.tag_key
    union
    select
        reposts.post_key,
        missing_tags.tag_key
    from missing_tags
    inner join reposts on missing_tags.post_key = reposts.original_key
)

select
    missing_tags.tag_key,
    reposts.user_key,
    reposts.posted_at,
    reposts.post_key,
    true as is_inherited
from missing_tags
inner join reposts on missing_tags.post_key = reposts.post_key;

delete from _store.mentions
where
    is_inherited and not exists (
        select 1 from inherited_mentions as expected
        where expected.post_key = mentions.post_key and expected.tag_key = mentions.tag_key
    );

insert into _store.mentions by name
select inherited_mentions.*
from inherited_mentions
anti join _store.mentions
    on
        inherited_mentions.post_key = mentions.post_key
        and inherited_mentions.tag_key = mentions.tag_key
order by inherited_mentions.tag_key, inherited_mentions.post_key;
