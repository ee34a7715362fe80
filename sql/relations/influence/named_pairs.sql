-- One row per pair whose source is a member, the strongest first, with the users' ids.
-- depends: pairs, posters
-- materialize: inline
with
names as (
    select
        posters.position,
        posters.is_member,
        users.user_id
    from posters
    inner join _store.users on posters.user_key = users.user_key
)

select
    sources.user_id as source,
    targets.user_id as target,
    pairs.bits,
    pairs.responses,
    pairs.expected,
    pairs.p_value,
    $method::varchar as method
from pairs
inner join names as sources on pairs.source = sources.position
inner join names as targets on pairs.target = targets.position
where sources.is_member
order by pairs.bits desc, sources.user_id asc, targets.user_id asc
