-- follower_exposures, but for those of `hub_intervals` to the users in `follower_hub_masks`.
-- depends: new_follower_exposures, unaggregated_exposures
-- materialize: inline
select * from unaggregated_exposures
union all
select * from new_follower_exposures
