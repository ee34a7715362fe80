-- One row per user named in $names, by id or by handle, and per name that matched them.
-- materialize: table
with
names as (select unnest($names::varchar[]) as name)

select
    users.user_key,
    names.name
from _store.users
inner join names on users.user_id = names.name
union
select
    users.user_key,
    names.name
from _store.users
inner join names
    -- An id that starts with @ is a handle too.
    on lower(
        ltrim(coalesce(users.handle, case when users.user_id ^@ '@' then users.user_id end), '@')
    ) = lower(ltrim(names.name, '@'))
where names.name not in (select ids.user_id from _store.users as ids)
