-- Give each new user the next key. A self-follow is ignored, so it adds no user.
insert into _store.users (user_key, user_id)
with
staged_users as (
    select user_id from staged_posts
    union
    select parent_user_id from staged_posts
    where parent_user_id is not null
    union
    select follower from staged_follows
    where follower != followee
    union
    select followee from staged_follows
    where follower != followee
)

select
    (select coalesce(max(known.user_key), -1) from _store.users as known)
    + row_number() over (order by staged_users.user_id) as user_key,
    staged_users.user_id
from staged_users
anti join _store.users on staged_users.user_id = users.user_id
