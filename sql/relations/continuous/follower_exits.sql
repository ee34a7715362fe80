-- The rows of follower_changes in which a follower stops being at risk, in the tick after their
-- adoption. adopter_key is set if the edge held at an adoption in the period.
-- depends: tag_links
-- materialize: inline
select
    tag_index,
    followee_key as source_key,
    first_tick,
    is_repeater,
    is_mutual,
    greatest(adoption_tick + 1, follow_tick) as tick,
    -1 as follower_change,
    case when follow_tick <= adoption_tick then follower_key end as adopter_key
from tag_links
