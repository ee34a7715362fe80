-- One row: a poster who is not in the graph and a member of the graph who never posted, and how
-- many such users would match by handle, or but for letter case and a leading @.
with
posters as (
    select * from main.users
    where posts > 0 and followers + followees = 0
),

members as (
    select
        user_id,
        lower(ltrim(user_id, '@')) as loose_id
    from main.users
    where posts = 0 and followers + followees > 0
)

select
    min(user_id) as poster,
    (select min(members.user_id) from members) as member,
    count(*) filter (
        handle != user_id and lower(ltrim(handle, '@')) in (select loose_id from members)
    ) as by_handle,
    count(*) filter (lower(ltrim(user_id, '@')) in (select loose_id from members)) as by_spelling
from posters
