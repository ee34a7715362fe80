-- Store the latest handle that each staged source gives each user, and drop those of the removed
-- sources.
-- Variables: added_source_ids, removed_source_ids.
create temp table new_handles as
with
observations as (
    select source_id, user_id, handle, posted_at as seen_at from staged_posts
    union all
    select * from staged_handles
    union all
    select * from _store.handles
    where list_contains(getvariable('added_source_ids'), source_id)
)

select
    source_id,
    user_id,
    arg_max(handle, (seen_at, handle)) as handle,
    max(seen_at) as seen_at
from observations
where handle is not null and seen_at is not null
group by source_id, user_id;

delete from _store.handles
where
    list_contains(getvariable('added_source_ids') || getvariable('removed_source_ids'), source_id);

insert into _store.handles by name
select * from new_handles;
