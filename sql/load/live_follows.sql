-- One row per source record of an edge that no deletion undoes.
-- Reads: follow_records, deleted_users.
select follow_records.*
from follow_records
anti join _store.deletions on follow_records.record_id = deletions.record_id
anti join deleted_users as followees on follow_records.followee_key = followees.user_key
anti join deleted_users as followers on follow_records.follower_key = followers.user_key
