-- The follower exposures of hub_intervals along new_edges.
-- depends: follower_exposures
-- bind: exposure_intervals = hub_intervals, edges = new_edges
-- materialize: inline
select * from follower_exposures
