-- One row per tag and scored user: their number of posts with it.
-- depends: posters
-- materialize: inline
select
    tag_index,
    user_key,
    posts as influence
from posters
where is_member
