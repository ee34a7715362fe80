-- One row per adoption that followees were exposing: the k of its cell, and those of them who
-- could have caused it, having posted no later.
-- depends: adoptions, settings, source_followers
-- bind: source_users = exposure_intervals
-- inline: exposure_intervals
-- materialize: inline
with
exposing as (
    select
        adoptions.tag_index,
        adoptions.user_key,
        adoptions.t,
        adoptions.cell_t,
        source_followers.user_key as source_key,
        source_followers.opened_at <= adoptions.adopted_at as is_earlier,
        settings.orders_causes
    from source_followers
    inner join adoptions
        on
            source_followers.tag_index = adoptions.tag_index
            and source_followers.follower_key = adoptions.user_key
            and source_followers.start_t <= adoptions.t
            and source_followers.end_t > adoptions.t
    cross join settings
    where
        source_followers.followed_at is null
        or aux_step_number(source_followers.followed_at, settings.step_interval)
        - settings.step_zero
        <= adoptions.t
)

select
    tag_index,
    user_key,
    t,
    cell_t,
    count(*) as k,
    list(source_key) filter (is_earlier) as source_keys
from exposing
where is_earlier or not orders_causes
group by tag_index, user_key, t, cell_t
