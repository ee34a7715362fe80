-- One row per poster with a follower whose draw is below $follower_limit. The first two counts are
-- of edges that held from the period's start.
-- depends: model_edges
-- materialize: table
select
    followee_key as user_key,
    sum((follow_tick is null and not is_mutual)::integer)::integer as one_way_count,
    sum((follow_tick is null and is_mutual)::integer)::integer as mutual_count,
    count(*)::integer as follower_count
from model_edges
where draw < $follower_limit
group by followee_key
