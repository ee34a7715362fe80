-- One row per tag and scored user: the sum, over other users, of the share of the member's posts
-- that the other reposted or answered.
-- depends: posters, responses
-- materialize: inline
with
answered as (
    select
        tag_index,
        source_key,
        -- Where the parent is not known, each response is taken to answer another post.
        count(distinct coalesce(parent_key, post_key)) as posts
    from responses
    where answers_tag
    group by tag_index, source_key, user_key
)

select
    posters.tag_index,
    posters.user_key,
    sum(least(coalesce(answered.posts, 0), posters.posts)) / posters.posts as influence
from posters
left join answered
    on posters.tag_index = answered.tag_index and posters.user_key = answered.source_key
where posters.is_member
group by posters.tag_index, posters.user_key, posters.posts
