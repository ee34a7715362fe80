-- The exposure intervals of the hubs whose followers are aggregated, each with its hub's bit.
-- depends: batch, exposure_intervals, hubs, tag_sizes
-- materialize: table
with
aggregated as (
    select
        batch.tag_index,
        unnest(tag_sizes.aggregated_hubs) as user_key
    from batch
    inner join tag_sizes on batch.tag_key = tag_sizes.tag_key
)

select
    exposure_intervals.*,
    hubs.hub_bit
from exposure_intervals
semi join aggregated using (tag_index, user_key)
inner join hubs on exposure_intervals.user_key = hubs.user_key
