-- One row per stored run since which no load has removed data.
-- Format 1 did not record removals, so there they are inferred from the load's options.
with
stored_loads as (
    select * from _store.loads
    union all by name
    select null::boolean as has_removals
    where false
),

removals as (
    select coalesce(max(load_id), 0) as last_load_id
    from stored_loads
    where coalesce(
        has_removals, (options ->> 'replace') = 'true' or (options ->> 'unload') != '[]'
    )
)

select runs.*
from runs, removals
where removals.last_load_id = 0 or list_contains(runs.loads, removals.last_load_id)
