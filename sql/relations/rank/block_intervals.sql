-- The exposure intervals in the range of followees that the macro block_exposures was called with.
-- depends: exposure_intervals
-- materialize: inline, not materialized
select * from temp.main.exposure_intervals
where user_key between first_followee and last_followee
