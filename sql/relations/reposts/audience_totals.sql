-- One row per tag in post_audiences: the share of its followers that are in the loaded graph.
-- depends: post_audiences
-- materialize: inline
select
    tag_index,
    sum(graph_follower_count) / nullif(sum(follower_count), 0) as graph_coverage
from post_audiences
group by tag_index
