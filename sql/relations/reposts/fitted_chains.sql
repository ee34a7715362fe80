-- The rows of chain_sources, as chain_probabilities reads them.
-- depends: batch, chain_sources
-- materialize: manual
select
    batch.tag_key,
    chain_sources.* exclude (tag_index)
from chain_sources
inner join batch on chain_sources.tag_index = batch.tag_index
