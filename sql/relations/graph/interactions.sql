-- One row per post that shows its author to read another user, where no follows were loaded.
-- depends: parents
-- materialize: table
select
    source_key as followee_key,
    user_key as follower_key,
    posted_at,
    post_key
from parents
where source_key != user_key and not exists (select 1 from _store.follows)
