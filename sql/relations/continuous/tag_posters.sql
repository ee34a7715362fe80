-- One row per tag and user who posted it, with their first post and their followers.
-- depends: sample_posts
-- materialize: table
select
    tag_index,
    user_key,
    min(tick) as first_tick,
    min(posted_at) as first_post_at,
    min(tick) < max(tick) as is_repeater,
    any_value(one_way_count) as one_way_count,
    any_value(mutual_count) as mutual_count,
    any_value(follower_count) as follower_count
from sample_posts
group by tag_index, user_key
