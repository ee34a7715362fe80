-- One row per tag and scored user: their transfer entropy to all the other scored users.
-- depends: posters, ticks
-- materialize: inline
with
summed as materialized (
    select
        tag_index,
        _udf_te(posts, bins) as estimates
    from ticks
),

numbered as (
    select
        tag_index,
        generate_subscripts(estimates, 1) - 1 as position,
        unnest(estimates).bits as influence
    from summed
)

select
    posters.tag_index,
    posters.user_key,
    numbered.influence
from posters
inner join numbered
    on posters.tag_index = numbered.tag_index and posters.position = numbered.position
