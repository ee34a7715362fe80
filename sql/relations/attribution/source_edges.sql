-- One row per tag of this batch, user and possible source of the user's first adoption.
-- tie_breaker is independent of the load order, unlike user_key.
-- depends: adoptions, batch, sources
-- materialize: inline
select
    batch.tag_key,
    sources.source_key,
    sources.user_key,
    sources.probability::double as probability,
    epoch_us(adoptions.adopted_at) as adopted_us,
    (hash(users.user_id) >> 1)::bigint as tie_breaker
from sources
inner join adoptions
    on
        sources.tag_index = adoptions.tag_index
        and sources.user_key = adoptions.user_key
        and sources.t = adoptions.t
inner join batch on sources.tag_index = batch.tag_index
inner join _store.users on sources.user_key = users.user_key
where adoptions.is_first and sources.source_key is not null and sources.probability > 0
