-- One row per tag of this batch and user to whom adoptions are traced: how many, in expectation.
-- Rounded, so that the order of a parallel sum cannot break a tie.
-- depends: batch, sources
-- materialize: inline
select
    batch.tag_key,
    sources.source_key as user_key,
    round(sum(sources.probability), 9) as adoptions,
    count(*) filter (sources.is_recorded) as known
from sources
inner join batch on sources.tag_index = batch.tag_index
where sources.source_key is not null
group by batch.tag_key, sources.source_key
