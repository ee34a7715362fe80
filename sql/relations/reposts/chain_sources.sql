-- One row per repost that names only the original, and followee who had posted or reposted that,
-- with the lag bin of their post. An adoption has rows only if one of them is a reposter.
-- depends: clock, export_properties, recorded_adoptions, recorded_posts, tag_links
-- materialize: table
with
follow_links as (
    select * from tag_links
    where
        follow_tick <= adoption_tick
        and (select export_properties.has_follows from export_properties)
),

followees as (
    select
        recorded_adoptions.*,
        follow_links.followee_key,
        follow_links.adoption_tick,
        follow_links.is_mutual
    from recorded_adoptions
    inner join follow_links
        on
            recorded_adoptions.tag_index = follow_links.tag_index
            and recorded_adoptions.user_key = follow_links.follower_key
    where
        not recorded_adoptions.is_direct
        and follow_links.followee_key is distinct from recorded_adoptions.source_key
    offset 0 -- or the planner may pair all reposts of one original first
),

-- Of two users who follow each other and repost at one instant, neither is the other's source.
intermediaries as materialized (
    select
        followees.tag_index,
        followees.user_key,
        followees.followee_key as source_key,
        get_lag_bin(
            followees.adoption_tick + clock.tick_zero
            - aux_tick_number(epoch_us(reposts.posted_at), clock.resolution, clock.shift_us),
            clock.first_lag,
            clock.horizon,
            clock.lag_bin_count
        ) as lag_bin
    from followees
    inner join recorded_posts as reposts
        on
            followees.tag_index = reposts.tag_index
            and followees.followee_key = reposts.user_key
            and followees.parent_hash = reposts.parent_hash
    cross join clock
    where
        reposts.parent_kind = 'repost'
        and reposts.posted_at + to_microseconds(followees.is_mutual::integer) <= followees.posted_at
),

candidates as (
    select * from intermediaries
    union all
    select tag_index, user_key, source_key, lag_bin
    from recorded_adoptions
    semi join intermediaries using (tag_index, user_key)
    where is_followed
)

select
    tag_index,
    user_key,
    source_key,
    min(lag_bin) as lag_bin
from candidates
group by tag_index, user_key, source_key
