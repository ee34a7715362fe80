-- One row: what the data records about reposts and followers. X and Bluesky name the original as
-- every repost's parent. An export names the post that was seen instead if at least 5% of the
-- reposts with a loaded parent name another repost.
-- depends: known_followers, parents
-- materialize: table
with
reported as (
    select avg(followers) as mean_follower_count from known_followers
    where is_reported
)

select
    count(*) > 0 as has_reposts,
    count(*) filter (is_parent_repost) >= greatest(0.05 * count(parent_key), 1)
        as has_direct_parents,
    (select count(*) from _store.follows) > 0 as has_follows,
    (select reported.mean_follower_count from reported) is not null as has_follower_counts,
    (select reported.mean_follower_count from reported) as mean_follower_count
from parents
where parent_kind = 'repost'
