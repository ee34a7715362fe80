-- One row per tag and reposted post that is not among the tag's posts. It exposed its author's
-- followers all the same, from its own time if that is known and else from its first repost. That
-- is close enough to measure delays from (is_dated) if it has ten reposts.
-- depends: bounds, recorded_posts
-- materialize: table
select
    tag_index,
    source_key,
    parent_hash,
    min(least(source_at, parent_at, posted_at)) as posted_at,
    count(coalesce(source_at, parent_at)) > 0 or count(*) >= 10 as is_dated
from recorded_posts
where source_at is null or source_at < (select bounds.history_at from bounds)
group by tag_index, source_key, parent_hash
