-- One row per user and recipient of theirs: a follower, or someone who reposted, answered or quoted
-- them, by the end of the period.
-- depends: bounds, filtered_follows, responders
-- materialize: view
with
followers as not materialized (
    select
        filtered_follows.followee_key,
        filtered_follows.follower_key
    from filtered_follows, bounds
    where coalesce(filtered_follows.followed_at <= bounds.last_at, true)
)

select * from followers
union all
select responders.* from responders
anti join followers using (followee_key, follower_key)
