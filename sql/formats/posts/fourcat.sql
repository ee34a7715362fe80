-- One row per post. `timestamp` is in the zone of the 4CAT server, and `author` is the handle.
-- Format: 4CAT
-- Fields: thread_id unix_timestamp body author
select
    *,
    cell.unix_timestamp as posted_at,
    cell.author as handle
from cells
