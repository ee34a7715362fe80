-- One row per tag whose rates the graph cannot give, because it lacks the followers who did not
-- adopt. If nearly every user at risk posted a tag that nearly every post has, the graph was
-- collected around that tag, which affects all tags. A tag on fewer posts may simply have reached
-- everyone, so it is suspected only if it misses nobody and no other tag comes close.
-- depends: bounds, crawl, filtered_posts, tag_samples
-- materialize: inline
with
universal_tags as (
    select tag_samples.* from tag_samples, crawl
    where tag_samples.population_share >= case when crawl.is_complete then 0.99 else 0.9 end
),

collection as (
    select
        count(*) as tag_count,
        max(universal_tags.posts) as max_posts
    from universal_tags
),

period_posts as (
    select count(*) as post_count
    from filtered_posts, bounds, collection
    where
        collection.tag_count > 0
        and filtered_posts.posted_at between bounds.first_at and bounds.last_at
)

select tag_samples.tag_key
from tag_samples, collection, period_posts
where
    collection.max_posts >= 0.9 * period_posts.post_count
    or collection.tag_count = 1 and tag_samples.population_share = 1
