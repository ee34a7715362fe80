-- The follower exposures of unaggregated_intervals.
-- depends: follower_exposures
-- bind: exposure_intervals = unaggregated_intervals
-- materialize: inline
select * from follower_exposures
