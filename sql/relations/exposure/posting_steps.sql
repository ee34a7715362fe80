-- τ: one row per tag, user and step with a post. tag_index is a tag's index within its batch.
-- Posts before the period get rows of their own, even where they share step 1 with it.
-- depends: settings, tag_posts
-- materialize: table
with
stepped as not materialized (
    select
        tag_posts.tag_index,
        tag_posts.user_key,
        (aux_step_number(tag_posts.posted_at, settings.step_interval) - settings.step_zero)::integer
            as t,
        tag_posts.posted_at >= settings.first_at as in_period,
        tag_posts.posted_at as first_post_at
    from tag_posts, settings
    where tag_posts.posted_at between settings.history_at and settings.last_at
),

-- Joined plainly: in a lateral call, DuckDB 1.4 has no semi or anti join.
repeaters as materialized (
    select tag_index, user_key from tag_posts
    group by tag_index, user_key
    having count(*) > 1
),

repeated_steps as (
    select
        tag_index,
        user_key,
        t,
        in_period,
        min(first_post_at) as first_post_at
    from stepped
    inner join repeaters using (tag_index, user_key)
    group by tag_index, user_key, t, in_period
)

select
    repeated_steps.*,
    t - lag(t) over adoption_events as steps_since_last,
    lead(t) over adoption_events - t as steps_to_next,
    lag(t) over adoption_events is null as is_first
from repeated_steps
window adoption_events as (partition by tag_index, user_key order by first_post_at)
union all
-- Most users post a tag once, and need no sorting.
select
    stepped.*,
    null as steps_since_last,
    null as steps_to_next,
    true as is_first
from stepped
left join repeaters
    on stepped.tag_index = repeaters.tag_index and stepped.user_key = repeaters.user_key
where repeaters.user_key is null
