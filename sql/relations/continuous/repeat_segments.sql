-- The rows of exposure_segments for posters with more than one post of the tag.
-- depends: clock, follower_changes, sample_posts, tag_posters
-- materialize: table
with
-- Within a tick, changes of followers come before posts.
events as (
    select
        tag_index,
        source_key,
        2 * tick as event_key,
        follower_change,
        adopter_key,
        is_mutual
    from follower_changes
    where is_repeater
    union all by name
    select
        sample_posts.tag_index,
        sample_posts.user_key as source_key,
        2 * sample_posts.tick + 1 + case
            when sample_posts.tick > tag_posters.first_tick then 2 * clock.repeat_delay
            else 0
        end as event_key,
        sample_posts.tick as post_tick
    from sample_posts
    inner join tag_posters
        on
            sample_posts.tag_index = tag_posters.tag_index
            and sample_posts.user_key = tag_posters.user_key
    cross join clock
    where tag_posters.is_repeater
)

select
    tag_index,
    source_key,
    last_value(post_tick ignore nulls) over earlier_events as post_tick,
    event_key >> 1 as from_tick,
    lead(event_key) over earlier_events >> 1 as to_tick,
    (sum(follower_change) over earlier_events)::bigint as follower_count,
    adopter_key,
    is_mutual
from events
window
    earlier_events as (
        partition by tag_index, source_key order by event_key rows unbounded preceding
    )
