-- The rows of source_weights for this batch.
-- depends: batch, source_weights
-- materialize: inline
select source_weights.* from source_weights
semi join batch on source_weights.tag_key = batch.tag_key
