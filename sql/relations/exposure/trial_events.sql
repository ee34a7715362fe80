-- The exposure events, and for each success one that reads k at the end of its step: 4 × it + 3.
-- depends: adoption_events, exposure_events
-- materialize: inline
with
success_events as (
    select
        tag_index,
        user_key as follower_key,
        4 * success_t + 3 as event_key
    from adoption_events
    where success_t is not null
)

select * from exposure_events
union all
select * from success_events
