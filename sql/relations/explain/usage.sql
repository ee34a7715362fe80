-- One row per tag of this batch that was posted in the period: its users and posts, the follows
-- among those users by the period's end, and their mean local clustering coefficient. For that,
-- a follow either way is a tie, and a user with fewer than two ties counts as 0.
-- depends: batch, settings, source_followers, source_users
-- bind: source_users = period_posters
-- materialize: manual
with
all_source_followers as materialized (select * exclude (posts) from source_followers),

among as (
    select
        source_followers.tag_index,
        [source_followers.user_key, source_followers.follower_key] as ends
    from all_source_followers as source_followers
    semi join source_users
        on
            source_followers.tag_index = source_users.tag_index
            and source_followers.follower_key = source_users.user_key
    where coalesce(source_followers.followed_at <= (select settings.last_at from settings), true)
),

ties as (select distinct tag_index, list_min(ends) as low, list_max(ends) as high from among),

tie_counts as (
    select
        tag_index,
        user_key,
        count(*) as ties
    from (select tag_index, unnest([low, high]) as user_key from ties)
    group by tag_index, user_key
),

-- Each tie points at its better-connected end, so that no user has many to pair up.
arrows as (
    select
        ties.tag_index,
        case when lows.ties <= highs.ties then ties.low else ties.high end as tail,
        case when lows.ties <= highs.ties then ties.high else ties.low end as head
    from ties
    inner join tie_counts as lows on ties.tag_index = lows.tag_index and ties.low = lows.user_key
    inner join tie_counts as highs
        on ties.tag_index = highs.tag_index and ties.high = highs.user_key
),

corners as (
    select
        near.tag_index,
        unnest([near.tail, near.head, far.head]) as user_key
    from arrows as near
    inner join arrows as far
        on near.tag_index = far.tag_index and near.tail = far.tail and near.head < far.head
    semi join ties
        on near.tag_index = ties.tag_index and near.head = ties.low and far.head = ties.high
),

local_clustering as (
    select
        tag_index,
        2 * count(*) / (tie_counts.ties * (tie_counts.ties - 1)) as coefficient
    from corners
    inner join tie_counts using (tag_index, user_key)
    group by tag_index, user_key, tie_counts.ties
),

sizes as (
    select
        tag_index,
        count(*) as users,
        sum(posts)::bigint as posts
    from source_users
    group by tag_index
)

select
    batch.tag_key,
    sizes.users,
    sizes.posts,
    (
        select count(*) from among
        where among.tag_index = sizes.tag_index
    ) as edges,
    (
        select round(coalesce(sum(local_clustering.coefficient), 0), 9) from local_clustering
        where local_clustering.tag_index = sizes.tag_index
    ) / sizes.users as clustering
from sizes
inner join batch on sizes.tag_index = batch.tag_index
