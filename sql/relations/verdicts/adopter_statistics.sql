-- One row per tag of this batch with an adoption in the sample: the counts that verdicts need.
-- expected_links is what the adopters' degrees predict.
-- depends: adoption_links, redated_edges, sample_adopters, stratum_sizes, tag_posters
-- materialize: table
with
adopter_totals as (
    select
        sample_adopters.tag_index,
        count(*) as adoption_count,
        count(*) filter (sample_adopters.is_at_risk) as at_risk_count,
        count(*) filter (sample_adopters.is_at_risk and not sample_adopters.is_recorded)
            as modeled_count,
        count(*) filter (sample_adopters.is_recorded) as recorded_count,
        count(*) filter (sample_adopters.is_repost) as repost_count,
        min(sample_adopters.tick) < max(sample_adopters.tick) as has_order,
        sum(sample_adopters.followee_count) as followee_sum,
        sum(sample_adopters.followee_count::bigint * sample_adopters.follower_count)
            as self_pair_count
    from sample_adopters
    where sample_adopters.tick >= 0
    group by sample_adopters.tag_index
),

poster_totals as (
    select
        tag_posters.tag_index,
        sum(tag_posters.follower_count) as poster_follower_sum,
        sum(tag_posters.follower_count) filter (tag_posters.first_tick >= 0) as follower_sum
    from tag_posters
    group by tag_posters.tag_index
),

-- Inferred edges that only the tag's own posts show.
lost_totals as (
    select
        redated_edges.tag_index,
        count(*) as edge_count
    from redated_edges
    semi join sample_adopters
        on
            redated_edges.tag_index = sample_adopters.tag_index
            and redated_edges.follower_key = sample_adopters.user_key
    where redated_edges.follow_tick is null
    group by redated_edges.tag_index
),

link_totals as (
    select
        tag_index,
        count(*) as link_count,
        count(*) filter (first_tick = adoption_tick) as tied_link_count
    from adoption_links
    group by tag_index
)

select
    adopter_totals.* exclude (followee_sum, self_pair_count),
    coalesce(poster_totals.poster_follower_sum, 0)::bigint as poster_follower_sum,
    coalesce(link_totals.link_count, 0) as link_count,
    coalesce(link_totals.tied_link_count, 0) as tied_link_count,
    coalesce(
        greatest(
            greatest(poster_totals.follower_sum - coalesce(lost_totals.edge_count, 0), 0)
            * (adopter_totals.followee_sum - coalesce(lost_totals.edge_count, 0))
            - adopter_totals.self_pair_count,
            0
        ) / nullif(stratum_sizes.edge_count, 0),
        0
    ) as expected_links
from adopter_totals
left join poster_totals on adopter_totals.tag_index = poster_totals.tag_index
left join lost_totals on adopter_totals.tag_index = lost_totals.tag_index
left join link_totals on adopter_totals.tag_index = link_totals.tag_index
cross join stratum_sizes
