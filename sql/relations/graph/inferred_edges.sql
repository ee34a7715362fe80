-- One row per pair who interacted: a follow, from the first time on.
-- depends: interactions
-- materialize: table
select
    followee_key,
    follower_key,
    min(posted_at) as followed_at
from interactions
group by followee_key, follower_key
