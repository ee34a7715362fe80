-- The rows of tag_ticks whose author has a draw below $draw_limit or a follower who has,
-- with the author's row of follower_counts.
-- depends: follower_counts, tag_ticks
-- materialize: table
with
posts as not materialized (select * from tag_ticks)

select
    posts.*,
    coalesce(follower_counts.one_way_count, 0) as one_way_count,
    coalesce(follower_counts.mutual_count, 0) as mutual_count,
    coalesce(follower_counts.follower_count, 0) as follower_count
from posts
left join follower_counts on posts.user_key = follower_counts.user_key
where follower_counts.user_key is not null or draw_user(posts.user_key) < $draw_limit
