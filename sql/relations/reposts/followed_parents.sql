-- One row per post whose author already followed its parent's author, by the loaded follows.
-- depends: filtered_follows, parents, via_parents
-- materialize: table
with
pairs as (
    select
        parents.post_key,
        parents.user_key,
        parents.posted_at,
        coalesce(via_parents.source_key, parents.source_key) as source_key
    from parents
    left join via_parents on parents.post_key = via_parents.post_key
)

select pairs.post_key
from pairs
inner join filtered_follows
    on
        pairs.source_key = filtered_follows.followee_key
        and pairs.user_key = filtered_follows.follower_key
where coalesce(filtered_follows.followed_at <= pairs.posted_at, true)
