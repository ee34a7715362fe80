-- One row per tag posted in the period, or for $only_tag: its size, and an estimate of the follower
-- exposures that it will cost. `remaining_exposure_count` are those left without its
-- `aggregated_hubs`, of whom there are few, as each may double the follower groups.
-- depends: degrees, filtered_mentions, hubs, settings
-- materialize: table
with
in_reach as not materialized (
    select
        filtered_mentions.tag_key,
        filtered_mentions.user_key,
        filtered_mentions.posted_at >= settings.first_at as in_period
    from filtered_mentions, settings
    where
        filtered_mentions.posted_at between settings.history_at and settings.last_at
        and ($only_tag::integer is null or filtered_mentions.tag_key = $only_tag)
),

-- 64 users to a word make far fewer groups than count(distinct) does.
words as (
    select
        tag_key,
        bit_count(bit_or(1::ubigint << (user_key & 63)::ubigint)) as users,
        count(*) as posts
    from in_reach
    where in_period
    group by tag_key, user_key >> 6
),

sizes as (
    select
        tag_key,
        sum(users)::bigint as users,
        sum(posts)::bigint as posts
    from words
    group by tag_key
),

-- Posts merge into fewer exposure intervals. Only for well-followed users is that worth working
-- out.
posters as (
    select
        in_reach.tag_key,
        case
            when degrees.followers >= (select least(min(hubs.followers), 100) from hubs)
                then in_reach.user_key
        end as user_key,
        count(*) as posts,
        count(*) + coalesce(sum(degrees.followers), 0)::bigint as exposure_count
    from in_reach
    left join degrees on in_reach.user_key = degrees.user_key
    group by all
),

costs as (
    select
        posters.tag_key,
        hubs.user_key as hub_key,
        case
            when posters.user_key is null then posters.posts
            else least(posters.posts, 1 + settings.last_t // settings.lookback_steps)
        end as interval_count,
        posters.exposure_count * (interval_count / posters.posts) as exposure_count,
        interval_count * hubs.followers as hub_exposure_count
    from posters
    left join hubs on posters.user_key = hubs.user_key
    cross join settings
),

cost_estimates as (
    select
        tag_key,
        sum(exposure_count)::bigint as exposure_count,
        coalesce(list_sum(max(hub_exposure_count, 8)), 0)::bigint as avoided_exposure_count,
        arg_max(hub_key, hub_exposure_count, 8) as aggregated_hubs
    from costs
    group by tag_key
)

select
    sizes.*,
    cost_estimates.exposure_count,
    cost_estimates.exposure_count - cost_estimates.avoided_exposure_count
        as remaining_exposure_count,
    cost_estimates.aggregated_hubs
from sizes
inner join cost_estimates on sizes.tag_key = cost_estimates.tag_key
