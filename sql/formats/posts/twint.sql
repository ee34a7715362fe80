-- One row per tweet, in the collector's local time. `reply_to` lists accounts, not a post.
-- Format: twint
-- Fields: date time timezone tweet
select
    *,
    cell.date || ' ' || cell.time || ' '
    -- A spreadsheet takes +0530 for the number 530.
    || coalesce(printf('%+05d', try_cast(cell.timezone as integer)), cell.timezone, '')
        as posted_at,
    null::varchar as reply_id
from cells
