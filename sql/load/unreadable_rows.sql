-- One row per row of a table that is rejected, with its fields as they came.
-- Reads: source_rows, checked_rows.
with
raw_rows as (
    select concat_ws(',', unpack(coalesce(columns(*)::varchar, ''))) as raw
    from source_rows
)

select
    checked_rows.staged_row - (select min(every.staged_row) from checked_rows as every)
        as position,
    checked_rows.reason,
    raw_rows.raw
from checked_rows
positional join raw_rows
where is_rejected(checked_rows.reason)
