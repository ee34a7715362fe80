-- At most one row: when the collection began, if it is preceded by older posts that were exported
-- only because a repost, reply or quote refers to them. `history_at` is the first of those.
-- The start is the change point that maximizes (referenced posts − 3 × other posts) before it.
-- The first originals of a complete log are referenced too, so three conditions must hold: the
-- older posts are a minority, they lengthen the period by over a quarter, and at least 10 posts
-- after them are not reposts.
-- materialize: inline
with
referenced_minutes as (
    select
        epoch_us(posted_at) // 60000000 as minute_index,
        min(posted_at) as first_at,
        count(*) as post_count
    from _store.posts
    where
        parent_kind is distinct from 'repost'
        and post_id in (
            select children.parent_id from _store.posts as children
            where children.parent_id is not null
        )
    group by minute_index
),

post_minutes as (
    select
        epoch_us(posted_at) // 60000000 as minute_index,
        min(posted_at) as first_at,
        count(*) as post_count,
        count(*) filter (parent_kind is distinct from 'repost') as non_repost_count
    from _store.posts
    where exists (select 1 from referenced_minutes)
    group by minute_index
),

candidates as (
    select
        post_minutes.first_at as start_at,
        min(referenced_minutes.first_at) over earlier as history_at,
        sum(post_minutes.post_count) over earlier as earlier_count,
        4 * sum(referenced_minutes.post_count) over earlier - 3 * earlier_count as score,
        earlier_count / sum(post_minutes.post_count) over () as earlier_share,
        sum(post_minutes.non_repost_count) over ()
        - sum(post_minutes.non_repost_count) over earlier as later_non_repost_count
    from post_minutes
    left join referenced_minutes on post_minutes.minute_index = referenced_minutes.minute_index
    window earlier as (
        order by post_minutes.minute_index rows between unbounded preceding and 1 preceding
    )
),

change_point as (
    select * from candidates
    where score > 0
    order by score desc, start_at asc
    limit 1
),

-- The last percent of the posts may have wrong dates.
collection_end as (
    select max(start_at) as end_at from candidates
    where earlier_share < 0.99
)

select
    change_point.history_at,
    change_point.start_at as collection_start_at
from change_point, collection_end
where
    change_point.earlier_share < 0.5
    and 4 * (epoch(change_point.start_at) - epoch(change_point.history_at))
    > epoch(collection_end.end_at) - epoch(change_point.start_at)
    and change_point.later_non_repost_count >= 10
