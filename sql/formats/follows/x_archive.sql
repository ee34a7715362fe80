-- One row per account in following.js or follower.js.
-- Format: X archive
-- Fields: following.accountId
-- Fields: follower.accountId
select
    source_rows.line,
    source_rows.raw,
    coalesce(try(raw ->> '$.follower.accountId'), archive_owner.owner_id) as follower,
    case
        when follower = archive_owner.owner_id then try(raw ->> '$.following.accountId')
        else archive_owner.owner_id
    end as followee
from source_rows
cross join archive_owner
