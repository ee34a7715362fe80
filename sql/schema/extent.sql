-- At most one row: the stored extent. In a read-only format 1 file, the columns of format 2 are
-- null.
select * from _store.extent
union all by name
select
    null::timestamptz as history_at,
    null::timestamptz as collection_start_at
where false
