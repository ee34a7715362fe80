-- One row per post with a tag of this batch.
-- depends: batch, filtered_mentions
-- materialize: view
select
    batch.tag_index,
    filtered_mentions.user_key,
    filtered_mentions.posted_at,
    filtered_mentions.post_key
from filtered_mentions
inner join batch on filtered_mentions.tag_key = batch.tag_key
