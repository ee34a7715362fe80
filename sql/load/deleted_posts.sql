-- Find the stored posts that a deletion names, whenever that was loaded.
-- Reads: deleted_users.
create temp view post_deletions as
select * from _store.deletions
where kind = 'posts';

-- A deletion event from one Mastodon server must also hold for the copy from another.
insert into _store.deletions (kind, record_id)
with
aliases as (
    select post_id, record_id from _store.posts
    union all
    select post_id, record_id from _store.post_sightings
)

select distinct
    'posts' as kind,
    aliases.post_id
from aliases
semi join post_deletions as by_alias on aliases.record_id = by_alias.record_id
anti join post_deletions as by_id on aliases.post_id = by_id.record_id;

-- A repost may name the post of a deleted account by its id alone.
insert into _store.deletions (kind, record_id, user_id)
select
    'posts' as kind,
    posts.post_id,
    users.user_id
from _store.posts
semi join deleted_users on posts.user_key = deleted_users.user_key
inner join _store.users on posts.user_key = users.user_key
where posts.post_id is not null
except
select * from post_deletions;

create temp table dropped_keys as
select posts.post_key
from _store.posts
semi join post_deletions on posts.post_id = post_deletions.record_id
union
select posts.post_key
from _store.posts
semi join deleted_users on posts.user_key = deleted_users.user_key;
