-- The exposure intervals that are not in hub_intervals.
-- depends: exposure_intervals, hub_intervals
-- materialize: inline
select * from temp.main.exposure_intervals anti join hub_intervals using (tag_index, user_key)
