-- One row per tag and scored user: their number of followers.
-- depends: follower_totals, posters
-- materialize: inline
select
    posters.tag_index,
    posters.user_key,
    coalesce(follower_totals.followers, 0) as influence
from posters
left join follower_totals on posters.user_key = follower_totals.user_key
where posters.is_member
