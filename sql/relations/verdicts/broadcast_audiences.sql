-- One row per tag, possible broadcaster and follower who adopted, without a recorded source, within
-- the horizon of one of their posts. A tag has at most ten candidates. Each has at least 5 such
-- adopters and a tenth of all, and did not join a burst that was under way among their followers,
-- unless another candidate had started it.
-- depends: adopter_statistics, clock, link_exposures, tag_links, tag_posters
-- materialize: inline
with
thresholds as (
    select
        tag_index,
        greatest(5, modeled_count / 10) as min_count
    from adopter_statistics
),

popular_posters as materialized (
    select
        thresholds.*,
        tag_posters.user_key as source_key
    from tag_posters
    inner join thresholds on tag_posters.tag_index = thresholds.tag_index
    where tag_posters.follower_count >= thresholds.min_count
),

responses as materialized (
    select
        link_exposures.tag_index,
        link_exposures.source_key,
        link_exposures.adopter_key as user_key
    from link_exposures
    inner join popular_posters
        on
            link_exposures.tag_index = popular_posters.tag_index
            and link_exposures.source_key = popular_posters.source_key
    where link_exposures.lag_bin < (select clock.lag_bin_count from clock)
),

large_sources as materialized (
    select
        responses.tag_index,
        responses.source_key,
        count(*) as response_count
    from responses
    inner join thresholds on responses.tag_index = thresholds.tag_index
    group by responses.tag_index, responses.source_key
    having response_count >= any_value(thresholds.min_count)
),

large_responses as materialized (
    select responses.* from responses
    semi join large_sources
        on
            responses.tag_index = large_sources.tag_index
            and responses.source_key = large_sources.source_key
),

reached_users as (select distinct tag_index, user_key from large_responses),

orders as (
    select
        tag_links.tag_index,
        large_sources.source_key,
        bool_or(tag_links.adoption_tick > tag_links.first_tick) as has_later_follower,
        count(*) filter (
            reached_users.user_key is null
            and tag_links.adoption_tick >= tag_links.follow_tick
            and tag_links.adoption_tick < tag_links.first_tick
        ) as earlier_count
    from tag_links
    inner join large_sources
        on
            tag_links.tag_index = large_sources.tag_index
            and tag_links.followee_key = large_sources.source_key
    left join reached_users
        on
            tag_links.tag_index = reached_users.tag_index
            and tag_links.follower_key = reached_users.user_key
    group by tag_links.tag_index, large_sources.source_key
),

candidates as (
    select large_sources.*
    from large_sources
    left join orders using (tag_index, source_key)
    where
        orders.has_later_follower
        and coalesce(orders.earlier_count, 0) <= large_sources.response_count / 10
    qualify
        row_number() over (
            partition by large_sources.tag_index
            order by large_sources.response_count desc, large_sources.source_key asc
        ) <= 10
)

select large_responses.*
from large_responses
semi join candidates
    on
        large_responses.tag_index = candidates.tag_index
        and large_responses.source_key = candidates.source_key
