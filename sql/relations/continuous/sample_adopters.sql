-- One row per tag and user with a draw below $draw_limit who posted it. A negative tick is an
-- adoption before the period. is_recorded says that the data names the first post's source.
-- Only users with a draw below $edge_limit are at risk.
-- depends: recorded_posts, tag_posters, user_activity
-- materialize: table
with
recorded as (
    select
        tag_index,
        user_key,
        posted_at,
        count(*)::integer as post_count,
        bool_or(parent_kind = 'repost') as is_repost
    from recorded_posts
    where draw_user(user_key) < $draw_limit
    group by tag_index, user_key, posted_at
)

select
    tag_posters.tag_index,
    tag_posters.user_key,
    tag_posters.first_tick as tick,
    tag_posters.first_post_at,
    tag_posters.follower_count,
    user_activity.draw,
    user_activity.is_at_risk and user_activity.draw < $edge_limit as is_at_risk,
    user_activity.followee_count,
    user_activity.stratum,
    user_activity.poster_stratum,
    recorded.user_key is not null as is_recorded,
    recorded.post_count as recorded_post_count,
    coalesce(recorded.is_repost, false) as is_repost
from tag_posters
inner join user_activity on tag_posters.user_key = user_activity.user_key
left join recorded
    on
        tag_posters.tag_index = recorded.tag_index
        and tag_posters.user_key = recorded.user_key
        and tag_posters.first_post_at = recorded.posted_at
where draw_user(tag_posters.user_key) < $draw_limit
