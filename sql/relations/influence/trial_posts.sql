-- One row per post of this trial with a tag of this batch.
-- depends: batch, period_mentions, unsampled
-- materialize: table
select
    batch.tag_index,
    period_mentions.user_key,
    epoch_us(period_mentions.posted_at) as posted_us,
    period_mentions.post_key
from period_mentions
inner join batch on period_mentions.tag_key = batch.tag_key
anti join unsampled on period_mentions.post_key = unsampled.post_key
