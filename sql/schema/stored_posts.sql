-- One row per stored post. In a read-only format 1 file, the columns of format 2 are null.
-- The optimizer removes the empty branch.
select * from _store.posts
union all by name
select
    null::bigint as reported_followers,
    null::varchar as via_id
where false
