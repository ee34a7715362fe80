-- One row per user id or handle that is a substring of $text, in lower case and without an @.
-- materialize: inline
with
names as (
    select lower(ltrim(unnest([user_id, handle]), '@')) as name from _store.users
)

select distinct name from names
where name != '' and contains(lower($text), name)
