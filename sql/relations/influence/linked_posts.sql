-- One row per tag: all its posts, the links among the users who posted it, and the timescale.
-- $response_window may be null.
-- depends: bounds, extent, member_links, posters, trial_posts
-- materialize: inline
with
link_lists as (
    select
        tag_index,
        list({ 'source': source, 'target': target }) as links
    from member_links
    group by tag_index
),

post_lists as (
    select
        posters.tag_index,
        list({ 'poster': posters.position, 'time': trial_posts.posted_us }) as posts
    from trial_posts
    inner join posters
        on trial_posts.tag_index = posters.tag_index and trial_posts.user_key = posters.user_key
    group by posters.tag_index
)

select
    post_lists.tag_index,
    post_lists.posts,
    coalesce(link_lists.links, []) as links,
    {
        'period': epoch_us(bounds.last_at) - epoch_us(bounds.first_at),
        'spacing': epoch_us(extent.spacing),
        'window': epoch_us(aux_step_width($response_window::varchar))
    } as timescale
from post_lists
left join link_lists on post_lists.tag_index = link_lists.tag_index
cross join bounds
cross join extent
