-- One row per adoption and followee who had posted the tag by then: the age of their latest post.
-- depends: exposure_segments
-- materialize: inline
select
    tag_index,
    adopter_key,
    source_key,
    is_mutual,
    from_tick - 1 - post_tick as age
from exposure_segments
where adopter_key is not null and post_tick < from_tick
