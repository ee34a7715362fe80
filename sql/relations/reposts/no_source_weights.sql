-- An empty batch_weights, for a fit in which every source has the same weight.
-- materialize: inline
select 0 as tag_index, 0 as source_key, 1 as weight
where false
