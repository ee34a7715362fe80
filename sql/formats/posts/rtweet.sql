-- One row per tweet. Every id has an x in front, and a retweet's own tags stop early.
-- Format: rtweet
-- Fields: user_id status_id screen_name is_retweet
-- Fields: user_id status_id screen_name retweet_status_id
-- Fields: user_id status_id screen_name reply_to_status_id
select
    *,
    ltrim(cell.user_id, 'x') as user_id,
    ltrim(cell.status_id, 'x') as post_id,
    ltrim(cell.retweet_status_id, 'x') as repost_id,
    ltrim(cell.retweet_user_id, 'x') as repost_user_id,
    ltrim(cell.reply_to_status_id, 'x') as reply_id,
    ltrim(cell.reply_to_user_id, 'x') as reply_user_id,
    ltrim(cell.quoted_status_id, 'x') as quote_id,
    ltrim(cell.quoted_user_id, 'x') as quote_user_id,
    read_name(cell.retweet_created_at) as original_at,
    read_name(cell.retweet_text) as original_text,
    cell.retweet_followers_count as original_followers_count
from cells
