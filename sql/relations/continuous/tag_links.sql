-- One row per tag and edge from a poster to an adopter, as that tag sees the graph. follow_tick is
-- the first tick of the period in which the edge holds.
-- depends: adopter_edges, redated_edges
-- materialize: view
select
    adopter_edges.* replace (
        coalesce(redated_edges.follow_tick, adopter_edges.follow_tick, 0) as follow_tick
    )
from adopter_edges
left join redated_edges
    on
        adopter_edges.tag_index = redated_edges.tag_index
        and adopter_edges.followee_key = redated_edges.followee_key
        and adopter_edges.follower_key = redated_edges.follower_key
where redated_edges.tag_index is null or redated_edges.follow_tick is not null
