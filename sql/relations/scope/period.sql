-- One row: the period that a run settled on, beside the extent of the data.
-- depends: bounds, extent, filtered_mentions
-- materialize: inline
select
    bounds.first_at,
    bounds.last_at,
    extent.first_at as data_first_at,
    greatest(
        any_value(extent.last_at),
        max(filtered_mentions.posted_at) filter (filtered_mentions.posted_at <= bounds.last_at)
    ) as data_last_at,
    count(*) filter (
        filtered_mentions.posted_at not between extent.first_at and extent.last_at
        and filtered_mentions.posted_at not between bounds.history_at and bounds.last_at
    ) as strays,
    count(*) filter (
        bounds.first_at = extent.first_at
        and filtered_mentions.posted_at >= bounds.history_at
        and filtered_mentions.posted_at < bounds.first_at
    ) as earlier_mention_count,
    bool_or(filtered_mentions.posted_at between bounds.first_at and bounds.last_at) as has_mentions
from filtered_mentions, bounds, extent
group by all
