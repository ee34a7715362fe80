-- One row per post with the one tag passed to a macro.
-- depends: arguments
-- materialize: inline
select
    0 as tag_index,
    mentions.user_key,
    mentions.posted_at,
    mentions.post_key
from arguments
inner join _store.tags on arguments.requested_tag = tags.tag
inner join _store.mentions on tags.tag_key = mentions.tag_key
