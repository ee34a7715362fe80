-- One row per tag and scored user: their effective transfer entropy to their recipients.
-- depends: linked_posts, posters
-- materialize: inline
with
estimated as materialized (
    select
        tag_index,
        _udf_effective_te(posts, links, timescale) as estimates
    from linked_posts
),

numbered as (
    select
        tag_index,
        generate_subscripts(estimates, 1) - 1 as position,
        unnest(estimates) as estimate
    from estimated
)

select
    posters.tag_index,
    posters.user_key,
    numbered.estimate.bits as influence,
    numbered.estimate.p_value,
    numbered.estimate.window_us
from posters
inner join numbered
    on posters.tag_index = numbered.tag_index and posters.position = numbered.position
where posters.is_member
