-- One row per adoption and account that the data names as its source. Several posts of one
-- instant share it equally.
-- depends: adoptions, recorded_posts
-- materialize: inline
with
named as (
    select
        adoptions.tag_index,
        adoptions.user_key,
        adoptions.t,
        recorded_posts.source_key,
        max(recorded_posts.parent_kind)::varchar as basis,
        bool_or(recorded_posts.is_followed) as is_followed,
        count(*) as post_count
    from adoptions
    inner join recorded_posts
        on
            adoptions.tag_index = recorded_posts.tag_index
            and adoptions.user_key = recorded_posts.user_key
            and adoptions.adopted_at = recorded_posts.posted_at
    group by adoptions.tag_index, adoptions.user_key, adoptions.t, recorded_posts.source_key
)

select
    * exclude (post_count),
    post_count / sum(post_count) over (partition by tag_index, user_key, t) as probability
from named
