-- One row per adoption and followee who may have caused it, by the continuous model.
-- depends: adoptions, batch, link_probabilities
-- materialize: table
select
    adoptions.tag_index,
    adoptions.user_key,
    adoptions.t,
    link_probabilities.source_key,
    link_probabilities.probability
from link_probabilities
inner join batch on link_probabilities.tag_key = batch.tag_key
inner join adoptions
    on batch.tag_index = adoptions.tag_index and link_probabilities.adopter_key = adoptions.user_key
