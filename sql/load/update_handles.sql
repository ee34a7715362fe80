-- Give each user the latest handle that any source has for them.
-- Sorted first, since DuckDB updates scattered rows many times more slowly.
create temp table changed_handles as
with
latest as (
    select
        user_id,
        arg_max(handle, (seen_at, handle)) as handle,
        max(seen_at) as seen_at
    from _store.handles
    group by user_id
)

select
    users.user_key,
    latest.handle,
    latest.seen_at
from _store.users
left join latest on users.user_id = latest.user_id
where users.handle is distinct from latest.handle or users.handle_at is distinct from latest.seen_at
order by users.user_key;

update _store.users
set handle = changed_handles.handle, handle_at = changed_handles.seen_at
from changed_handles
where users.user_key = changed_handles.user_key;
