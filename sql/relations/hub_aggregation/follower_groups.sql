-- One row per tag and set of its aggregated hubs that some users from $first_key to $last_key
-- follow, with a group_index of its own after the batch's $tag_count.
-- depends: follower_hub_masks, hub_intervals
-- materialize: table
with
tag_hubs as materialized (
    select
        tag_index,
        bit_or(hub_bit) as hubs
    from hub_intervals
    group by tag_index
),

group_sizes as (
    select
        hub_mask,
        count(*) as users
    from follower_hub_masks
    where follower_key between $first_key and $last_key
    group by hub_mask
),

-- Many tags have the same hubs, so this is not done for each.
merged_sizes as (
    select
        sets.hubs,
        group_sizes.hub_mask & sets.hubs as merged_hub_mask,
        sum(group_sizes.users)::bigint as users
    from group_sizes, (select distinct tag_hubs.hubs from tag_hubs) as sets
    where group_sizes.hub_mask & sets.hubs != 0
    group by all
)

select
    tag_hubs.tag_index,
    tag_hubs.hubs,
    merged_sizes.merged_hub_mask as hub_mask,
    merged_sizes.users,
    ($tag_count - 1 + row_number() over ())::integer as group_index
from tag_hubs
inner join merged_sizes on tag_hubs.hubs = merged_sizes.hubs
