-- One row per tag in $tags and slice of the period: its posts. There are at most $slices, each of
-- whole steps, so that dates fall evenly into them; the last may be shorter.
-- depends: filtered_mentions, settings, steps
-- materialize: inline
with
slicing as (
    select
        *,
        ceil(last_t / $slices)::integer as steps_each
    from settings
),

chosen as (
    select * from _store.tags
    where tag in (select unnest($tags::varchar[]))
),

counted as (
    select
        filtered_mentions.tag_key,
        (
            aux_step_number(filtered_mentions.posted_at, slicing.step_interval)
            - slicing.step_zero
            - 1
        )
        // slicing.steps_each * slicing.steps_each + 1 as t,
        count(*) as posts
    from filtered_mentions
    semi join chosen on filtered_mentions.tag_key = chosen.tag_key
    cross join slicing
    where filtered_mentions.posted_at between slicing.first_at and slicing.last_at
    group by all
)

select
    chosen.tag,
    steps.starts_at,
    coalesce(counted.posts, 0) as posts
from chosen
cross join slicing
inner join steps on (steps.t - 1) % slicing.steps_each = 0
left join counted on chosen.tag_key = counted.tag_key and steps.t = counted.t
order by chosen.tag, steps.t
