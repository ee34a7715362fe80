-- One row: how many of the staged or restaged edges were not stored, because deletions cover every
-- source record.
-- Reads: follow_records.
select count(distinct [followee_key, follower_key]) as edges
from follow_records
anti join _store.follows using (followee_key, follower_key)
