-- One row per tag of this batch whose possible broadcasters reach over half of its modeled
-- adopters: the broadcast test's p-value, and the weight of each broadcaster's posts.
-- depends: adopter_statistics, adoption_interests, broadcast_audiences, follower_counts
-- depends: stratum_sizes
-- materialize: table
with
response_lists as materialized (
    select
        broadcast_audiences.tag_index,
        any_value(adopter_statistics.poster_follower_sum) as poster_follower_sum,
        list({
            'source_key': broadcast_audiences.source_key,
            'follower_count': coalesce(follower_counts.follower_count, 0),
            'user_key': broadcast_audiences.user_key
        }) as responses
    from broadcast_audiences
    inner join adopter_statistics on broadcast_audiences.tag_index = adopter_statistics.tag_index
    left join follower_counts on broadcast_audiences.source_key = follower_counts.user_key
    group by broadcast_audiences.tag_index
    having
        count(distinct broadcast_audiences.user_key)
        > any_value(adopter_statistics.modeled_count) / 2
),

strata as (select unnest(strata, recursive := true) from stratum_sizes), -- noqa: AL03

adopters as (
    select
        adoption_interests.tag_index,
        adoption_interests.user_key,
        adoption_interests.link_count,
        count(*) over (partition by adoption_interests.tag_index, adoption_interests.poster_stratum)
        / count(*) over (partition by adoption_interests.tag_index)
        / coalesce(strata.user_count, 1) as activity
    from adoption_interests
    semi join response_lists on adoption_interests.tag_index = response_lists.tag_index
    left join strata on adoption_interests.poster_stratum = strata.stratum
    where
        adoption_interests.tick >= 0
        and adoption_interests.is_at_risk and not adoption_interests.is_recorded
),

adopter_lists as (
    select
        tag_index,
        list({ 'user_key': user_key, 'link_count': link_count, 'activity': activity }) as adopters
    from adopters
    group by tag_index
),

tested as materialized (
    select
        response_lists.tag_index,
        _udf_broadcast_test(
            adopter_lists.adopters, response_lists.responses, response_lists.poster_follower_sum
        ) as test
    from response_lists
    inner join adopter_lists on response_lists.tag_index = adopter_lists.tag_index
)

select
    tag_index,
    unnest(test) -- noqa: AL03
from tested
