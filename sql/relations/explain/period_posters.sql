-- One row per tag of this batch and user who posted it in the period.
-- depends: settings, tag_posts
-- materialize: inline
select
    tag_posts.tag_index,
    tag_posts.user_key,
    count(*) as posts
from tag_posts, settings
where tag_posts.posted_at between settings.first_at and settings.last_at
group by tag_posts.tag_index, tag_posts.user_key
