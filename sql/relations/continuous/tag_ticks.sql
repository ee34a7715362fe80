-- τ: one row per post of a tag, at its tick. Posts before the period have negative ticks.
-- depends: bounds, clock, tag_posts
-- materialize: inline
select
    tag_posts.tag_index,
    tag_posts.user_key,
    least(
        aux_tick_number(epoch_us(tag_posts.posted_at), clock.resolution, clock.shift_us)
        - clock.tick_zero,
        case when tag_posts.posted_at < bounds.first_at then -1 end
    ) as tick,
    tag_posts.posted_at
from tag_posts, bounds, clock
where tag_posts.posted_at between bounds.history_at and bounds.last_at
