-- One row: the size of this batch, and the follower exposures that hub aggregation would avoid.
-- depends: batch, settings, tag_sizes
-- materialize: inline
select
    count(*) as tag_count,
    (select settings.last_t from settings) as step_count,
    coalesce(sum(tag_sizes.exposure_count), 0)::bigint as exposure_count,
    coalesce(sum(tag_sizes.exposure_count - tag_sizes.remaining_exposure_count), 0)::bigint
        as avoided_exposure_count
from batch
left join tag_sizes on batch.tag_key = tag_sizes.tag_key
