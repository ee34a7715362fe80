-- One row per short range of the $user_key_count keys that has a follower: how many edges they
-- have.
-- depends: partitioned_edges
-- materialize: table
select
    min(follower_key) as first_key,
    count(*) as edges
from partitioned_edges
group by follower_key // (1 + $user_key_count // 65536)
