-- The rows of link_exposures, as link_probabilities reads them.
-- depends: batch, link_exposures
-- materialize: manual
select
    batch.tag_key,
    link_exposures.* exclude (tag_index)
from link_exposures
inner join batch on link_exposures.tag_index = batch.tag_index
