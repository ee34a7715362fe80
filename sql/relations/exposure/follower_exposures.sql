-- One row per exposure interval and follower that it reaches. A dated edge counts from the step
-- that holds it, which may be end_t and so too late. period_end_step is the step after the period.
-- depends: settings, source_followers
-- bind: source_users = exposure_intervals
-- materialize: inline
with
reached as (
    select
        source_followers.tag_index,
        source_followers.follower_key,
        source_followers.opened_at,
        source_followers.end_t,
        settings.last_t + 1 as period_end_step,
        case
            when source_followers.followed_at is null then source_followers.start_t
            else
                least(
                    greatest(
                        aux_step_number(source_followers.followed_at, settings.step_interval)
                        - settings.step_zero,
                        source_followers.start_t
                    ),
                    source_followers.end_t
                )::integer
        end as start_t
    from source_followers, settings
)

select * from reached
