-- The edges of the followers with keys from $first_key to $last_key.
-- depends: edges
-- materialize: inline
select * from temp.main.edges
where follower_key between $first_key and $last_key
