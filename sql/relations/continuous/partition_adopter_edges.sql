-- adopter_edges for the followers with keys from $first_key to $last_key.
-- depends: adopter_edges
-- bind: model_edges = partition_model_edges
-- inline: adopter_edges
-- materialize: inline
select * from adopter_edges
