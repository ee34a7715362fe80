-- One row per post that trial $trial leaves out, keeping each with probability $sample.
-- The draw follows from the post itself, so the order of loading and the batches do not matter.
-- materialize: table
select posts.post_key
from _store.posts
inner join _store.users on posts.user_key = users.user_key
where
    $sample < 1
    -- One hash of several values would mix the seed in too weakly.
    and hash(hash(users.user_id, posts.digest, hash($seed::bigint), $trial::bigint)) / pow(2, 64)
    >= $sample
