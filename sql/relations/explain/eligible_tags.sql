-- One row per tag with at least $min_users users in the period.
-- depends: tag_sizes
-- materialize: inline
select tags.tag
from tag_sizes
inner join _store.tags on tag_sizes.tag_key = tags.tag_key
where tag_sizes.users >= $min_users
