-- One row: how many edges were restaged, and whether any edge can have source records to store.
-- Reads: restaged_follows.
with
restaged as (select count(distinct [followee_key, follower_key]) as edges from restaged_follows),

staged as (
    select count(record_id) > 0 or min(source_id) != max(source_id) as has_source_records
    from staged_follows
)

select
    restaged.edges as restaged_count,
    restaged.edges > 0 or staged.has_source_records as has_source_records
from restaged, staged
