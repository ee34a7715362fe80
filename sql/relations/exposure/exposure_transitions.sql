-- One row per tag, step, change and k after it: how many users at risk it happened to.
-- A change of 0 is a success at that k. These rows add up over any partition of the followers.
-- depends: exposure_changes
-- materialize: manual
with
counted as (
    select
        sort_key >> coalesce(getvariable('_hashtagdb_user_bits'), 31) as tag_index,
        event_key,
        k,
        count(*) as users
    from exposure_changes
    group by all
)

select
    tag_index::integer as tag_index,
    event_key::integer >> 2 as t,
    k,
    case event_key & 3 when 0 then -1 when 2 then 1 else 0 end as change,
    users
from counted
