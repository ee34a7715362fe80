-- One row per tag and broadcaster whose posts count `weight` times in the hazard. With one rate for
-- all posts, a broadcast would be attributed to the followers who merely responded first.
-- follower_share is the broadcaster's part of the followers of all who posted the tag.
-- depends: adopter_statistics, batch, broadcast_tests, follower_counts
-- materialize: manual
with
sources as (
    select
        tag_index,
        unnest(sources, recursive := true) -- noqa: AL03
    from broadcast_tests
    where p_value <= 0.01
)

select
    batch.tag_key,
    sources.tag_index,
    sources.source_key,
    sources.weight,
    follower_counts.follower_count / adopter_statistics.poster_follower_sum as follower_share
from sources
inner join batch on sources.tag_index = batch.tag_index
inner join adopter_statistics on sources.tag_index = adopter_statistics.tag_index
inner join follower_counts on sources.source_key = follower_counts.user_key
where sources.weight > 0
