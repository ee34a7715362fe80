-- One row per tag of the period, or per tag in $tags: its users with at least $min_posts posts,
-- those with fewer, and an estimate of the work.
-- depends: graph_followers, period_mentions
-- materialize: inline
with
posters as (
    select
        tag_key,
        user_key,
        count(*) as posts
    from period_mentions
    group by tag_key, user_key
)

select
    tags.tag_key,
    tags.tag,
    count(*) filter (posters.posts >= $min_posts) as users,
    count(*) filter (posters.posts < $min_posts) as left_out,
    sum(coalesce(posters.posts, 0) + coalesce(graph_followers.followers, 0))::bigint
        as exposure_count
from _store.tags
left join posters on tags.tag_key = posters.tag_key
left join graph_followers on posters.user_key = graph_followers.user_key
where
    case
        when $tags::varchar[] is null then posters.tag_key is not null
        else tags.tag in (select unnest($tags::varchar[]))
    end
group by tags.tag_key, tags.tag
