-- One row per user who followed a hub throughout the period. Their follower group is the set of
-- those hubs, as bits.
-- depends: aged_edges, hubs
-- materialize: table
with
hub_edges as (
    select * from aged_edges
    inner join hubs on aged_edges.followee_key = hubs.user_key
)

select
    follower_key,
    bit_or(hub_bit) filter (held_throughout) as hub_mask
from hub_edges
group by follower_key
having hub_mask is not null
