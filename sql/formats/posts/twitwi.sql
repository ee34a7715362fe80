-- One row per tweet, as minet and gazouilloire write them. `user_name` is a display name.
-- Format: twitwi (minet)
-- Fields: timestamp_utc user_screen_name
-- Fields: timestamp_utc local_time user_id
select
    *,
    cell.timestamp_utc as posted_at,
    cell.user_screen_name as handle,
    coalesce(cell.user_id, cell.user_screen_name) as user_id,
    cell.to_tweetid as reply_id,
    cell.to_userid as reply_user_id,
    cell.to_username as reply_handle
from cells
