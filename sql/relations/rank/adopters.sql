-- One row per tag and user whose first post with it falls in the period.
-- depends: parents, posting_steps, tag_posts
-- materialize: table
with
reposts as (
    select distinct
        tag_posts.tag_index,
        tag_posts.user_key,
        tag_posts.posted_at
    from tag_posts
    inner join parents on tag_posts.post_key = parents.post_key
    where parents.parent_kind = 'repost' and parents.source_key is distinct from parents.user_key
)

select
    posting_steps.tag_index,
    posting_steps.user_key,
    posting_steps.t,
    epoch_us(posting_steps.first_post_at) as adopted_us,
    reposts.user_key is not null as is_repost
from posting_steps
left join reposts
    on
        posting_steps.tag_index = reposts.tag_index
        and posting_steps.user_key = reposts.user_key
        and posting_steps.first_post_at = reposts.posted_at
where posting_steps.is_first and posting_steps.in_period
