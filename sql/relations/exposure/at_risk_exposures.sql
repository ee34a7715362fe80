-- One row per exposure of a follower who is still at risk. They stop being so at exit_t.
-- depends: adoption_events, follower_exposures, settings
-- materialize: inline
with
keyed_posts as (
    select
        adoption_events.*,
        coalesce(adoption_events.success_t, 0) * settings.counts_repeats::integer as key_t
    from adoption_events, settings
),

joined as (
    select
        follower_exposures.tag_index,
        follower_exposures.follower_key,
        case
            when follower_exposures.opened_at > keyed_posts.last_cause_at
                then follower_exposures.start_t + 1
            else follower_exposures.start_t
        end as start_t,
        follower_exposures.end_t,
        coalesce(keyed_posts.exit_t, follower_exposures.period_end_step) as exit_t
    from follower_exposures
    cross join settings
    left join keyed_posts
        on
            follower_exposures.tag_index = keyed_posts.tag_index
            and follower_exposures.follower_key = keyed_posts.user_key
            and follower_exposures.start_t * settings.counts_repeats::integer = keyed_posts.key_t
)

select * from joined
where start_t < exit_t
