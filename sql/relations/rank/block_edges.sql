-- The edges in the key ranges that the macro block_exposures was called with.
-- depends: edges
-- materialize: inline, not materialized
select * from temp.main.edges
where
    followee_key between first_followee and last_followee
    and follower_key between first_follower and last_follower
