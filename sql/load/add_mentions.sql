-- Store each post's own tags.
-- Reads: keyed_posts, staged_mentions, merged_posts.
insert into _store.mentions (tag_key, user_key, posted_at, post_key, is_inherited)
select
    staged_mentions.tag_key,
    keyed_posts.user_key,
    keyed_posts.posted_at,
    keyed_posts.post_key,
    false as is_inherited
from staged_mentions
inner join keyed_posts on staged_mentions.staged_row = keyed_posts.staged_row
union all
select
    unnest(tag_keys) as tag_key,
    user_key,
    posted_at,
    post_key,
    false as is_inherited
from merged_posts
order by tag_key, post_key
