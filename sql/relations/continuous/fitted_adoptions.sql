-- One row per adoption of this batch in the period without a recorded source, as
-- link_probabilities reads it.
-- depends: adoption_interests, batch
-- materialize: manual
select
    batch.tag_key,
    adoption_interests.user_key,
    adoption_interests.tick,
    adoption_interests.poster_stratum as stratum,
    adoption_interests.interest
from adoption_interests
inner join batch on adoption_interests.tag_index = batch.tag_index
where adoption_interests.tick >= 0 and not adoption_interests.is_recorded
