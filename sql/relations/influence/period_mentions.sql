-- One row per tag in a post of the period.
-- depends: bounds, filtered_mentions
-- materialize: view
select filtered_mentions.*
from filtered_mentions, bounds
where filtered_mentions.posted_at between bounds.first_at and bounds.last_at
