-- One row per unbroken run of steps, from start_t up to end_t, in which a user exposes followers.
-- Overlapping windows are merged here, once, so that a followee counts once however often they
-- post. Windows that only touch stay apart: the later one has its own `opened_at`.
-- depends: posting_steps, settings
-- materialize: table
with
marked as not materialized (
    select
        posting_steps.tag_index,
        posting_steps.user_key,
        posting_steps.first_post_at as opened_at,
        greatest(posting_steps.t, 1) as start_t,
        least(posting_steps.t + settings.lookback_steps, settings.last_t + 1)::integer as end_t,
        coalesce(posting_steps.steps_since_last >= settings.lookback_steps, true) as opens,
        coalesce(posting_steps.steps_to_next >= settings.lookback_steps, true) as closes
    from posting_steps, settings
),

paired as (
    -- Most exposure intervals come from one step's posts, and need no sorting.
    select * from marked
    where opens and closes
    union all
    select
        * replace (lead(end_t) over (partition by tag_index, user_key order by opened_at) as end_t)
    from marked
    where opens != closes
)

select * exclude (opens, closes) from paired
where opens and end_t > 1
