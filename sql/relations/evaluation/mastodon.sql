-- One row per tag: the peak of Mastodon's trend score over the period's UTC days. With o users on a
-- day and e on the day before, or 1 if none, it is (o − e)² / e, and 0 unless o ≥ 5 and o ≥ e.
-- Mastodon does not count reposts.
-- depends: filtered_posts, settings, tag_posts
-- materialize: inline
with
reposts as (
    select post_key from filtered_posts
    where parent_kind = 'repost'
),

days as (
    select
        tag_posts.tag_index,
        tag_posts.posted_at::date as day,
        count(distinct tag_posts.user_key) filter (reposts.post_key is null) as users,
        max(tag_posts.posted_at) >= any_value(settings.first_at) as in_period
    from tag_posts
    cross join settings
    left join reposts on tag_posts.post_key = reposts.post_key
    where tag_posts.posted_at between settings.history_at and settings.last_at
    group by tag_posts.tag_index, day
),

compared as (
    select
        days.tag_index,
        days.users as observed,
        greatest(days_before.users, 1) as expected
    from days
    left join days as days_before
        on days.tag_index = days_before.tag_index and days.day = days_before.day + 1
    where days.in_period
)

select
    tag_index,
    coalesce(
        max((observed - expected) ** 2 / expected) filter (observed >= greatest(5, expected)), 0
    ) as mastodon
from compared
group by tag_index
