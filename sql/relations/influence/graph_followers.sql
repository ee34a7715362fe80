-- One row per user with followers in the loaded graph by the end of the period.
-- depends: bounds, filtered_follows
-- materialize: table
select
    filtered_follows.followee_key as user_key,
    count(*) as followers
from filtered_follows, bounds
where coalesce(filtered_follows.followed_at <= bounds.last_at, true)
group by filtered_follows.followee_key
