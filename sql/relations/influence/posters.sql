-- One row per tag and user who posted it. Those with $min_posts posts are the scored users, the
-- paper's U, and are numbered first.
-- depends: trial_posts
-- materialize: table
select
    tag_index,
    user_key,
    count(*) as posts,
    count(*) >= $min_posts as is_member,
    (row_number() over (
        partition by tag_index order by count(*) < $min_posts, user_key
    ) - 1)::integer as position
from trial_posts
group by tag_index, user_key
