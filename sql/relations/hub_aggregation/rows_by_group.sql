-- rows_by_tag, with the tag_index of the follower's group in place of the tag's, if they
-- are in one.
-- depends: follower_groups, follower_hub_masks, rows_by_tag
-- materialize: inline
with
tag_hubs as (select distinct tag_index, hubs from follower_groups),

partition_hub_masks as (
    select * from follower_hub_masks
    where follower_key between $first_key and $last_key
)

select
    rows_by_tag.* replace (
        coalesce(follower_groups.group_index, rows_by_tag.tag_index) as tag_index
    )
from rows_by_tag
left join tag_hubs on rows_by_tag.tag_index = tag_hubs.tag_index
left join partition_hub_masks on rows_by_tag.follower_key = partition_hub_masks.follower_key
left join follower_groups
    on
        rows_by_tag.tag_index = follower_groups.tag_index
        and partition_hub_masks.hub_mask & tag_hubs.hubs = follower_groups.hub_mask
