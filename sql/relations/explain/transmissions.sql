-- One row per adoption of one tag and user who may have passed it on, in time order.
-- depends: adoptions, sources
-- materialize: inline
select
    source_users.user_id as source,
    receivers.user_id as target,
    sources.probability,
    sources.basis,
    adoptions.adopted_at,
    source_users.handle as source_handle,
    receivers.handle as target_handle,
    sources.is_recorded
from sources
inner join adoptions on sources.user_key = adoptions.user_key and sources.t = adoptions.t
left join _store.users as source_users on sources.source_key = source_users.user_key
inner join _store.users as receivers on sources.user_key = receivers.user_key
order by adoptions.adopted_at, target, source
