-- One row per staged source that has every record of its predecessor, a stored source at its path.
-- Reads: predecessors, stored_records, staged_records.
with
distinct_records as (select distinct * from staged_records)

select
    predecessors.staged_id,
    predecessors.stored_id
from predecessors
inner join stored_records on predecessors.stored_id = stored_records.source_id
left join distinct_records
    on
        predecessors.staged_id = distinct_records.source_id
        and stored_records.user_key = distinct_records.user_key
        and stored_records.record_key = distinct_records.record_key
group by predecessors.staged_id, predecessors.stored_id
having count(distinct_records.source_id) = count(*)
