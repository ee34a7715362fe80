-- One row per minute with a mention, from the start of the history to the end of the period.
-- depends: bounds, filtered_mentions
-- materialize: table
select
    min(epoch_us(filtered_mentions.posted_at)) as first_us,
    max(epoch_us(filtered_mentions.posted_at)) as last_us,
    count(*) as mention_count,
    count(case when epoch_us(filtered_mentions.posted_at) % 86400000000 = 0 then 1 end)
        as midnight_count
from filtered_mentions, bounds
where filtered_mentions.posted_at between bounds.history_at and bounds.last_at
group by epoch_us(filtered_mentions.posted_at) // 60000000
