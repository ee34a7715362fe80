-- One row per tweet in a data frame that was saved whole, with its objects as Python wrote them.
-- Format: snscrape table
-- Fields: date user rawContent
-- Fields: date user renderedContent
with
objects as (
    select
        *,
        [
            {
                'id': nullif(regexp_extract(object, '[''"]id[''"]: (\d+)', 1), ''),
                'handle': nullif(regexp_extract(object, '[''"]username[''"]: [''"](\w+)', 1), '')
            } for object in [cell.user, cell.retweetedtweet, cell.inreplytouser, cell.quotedtweet]
        ] as object
    from cells
)

select
    *,
    coalesce(object[1].id, cell.user) as user_id,
    object[1].handle as handle,
    coalesce(
        nullif(regexp_extract(cell.user, '[''"]followersCount[''"]: (\d+)', 1), ''),
        cell.followerscount,
        cell.followers
    ) as followers_count,
    coalesce(cell.rawcontent, cell.content, cell.renderedcontent) as text,
    object[2].id as repost_id,
    object[2].handle as repost_handle,
    object[3].id as reply_user_id,
    object[4].id as quote_id,
    object[4].handle as quote_handle
from objects
