-- One row per adoption and user who may have caused it, with the probability that they did. A chain
-- behind a repost's parent comes first, then the recorded source, and then the model; what that
-- leaves came from outside. The model is applied only to attributed_tags, and not about one whose
-- posts all have the same time. source_key is null for a repost of an unknown author.
-- depends: adoptions, attributed_tags, batch, chain_probabilities, known_sources, model_sources
-- depends: posting_steps
-- materialize: table
with
chains as (
    select
        adoptions.tag_index,
        adoptions.user_key,
        adoptions.t,
        chain_probabilities.source_key,
        chain_probabilities.probability
    from chain_probabilities
    inner join batch on chain_probabilities.tag_key = batch.tag_key
    inner join adoptions
        on
            batch.tag_index = adoptions.tag_index
            and chain_probabilities.adopter_key = adoptions.user_key
    where adoptions.is_first
),

modeled_tags as (
    select posting_steps.tag_index
    from posting_steps
    inner join batch on posting_steps.tag_index = batch.tag_index
    semi join attributed_tags on batch.tag_key = attributed_tags.tag_key
    group by posting_steps.tag_index
    having min(posting_steps.first_post_at) < max(posting_steps.first_post_at)
)

select *, 'repost_chain' as basis, true as is_followed, false as is_recorded from chains
union all by name
select known_sources.*, true as is_recorded from known_sources
anti join chains using (tag_index, user_key, t)
union all by name
select model_sources.*, 'model' as basis, true as is_followed, false as is_recorded
from model_sources
semi join modeled_tags using (tag_index)
anti join known_sources using (tag_index, user_key, t)
