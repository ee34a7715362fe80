-- The rows of model_edges whose follower has a key from $first_key to $last_key and a draw below
-- $edge_limit.
-- depends: model_edges
-- materialize: inline, not materialized
select * from temp.main.model_edges
where follower_key between $first_key and $last_key and draw < $edge_limit
