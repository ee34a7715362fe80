-- Store each edge once, from the earliest date known for it. A ranking reads a range of followers
-- at a time, so each block of 2²⁰ is kept together.
-- Reads: live_follows.
insert into _store.follows by name
select
    followee_key,
    follower_key,
    min(followed_at) as followed_at,
    min(source_id) as source_id,
    $load_id as load_id
from live_follows
group by followee_key, follower_key
order by follower_key >> 20, followee_key, follower_key
