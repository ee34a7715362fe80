-- Rows that add up to each poster's followers at risk, beside the tick of the latest post:
-- follower_count holds from from_tick up to but excluding to_tick, or without end if that is null.
-- adopter_key names a follower who adopted in the tick before from_tick.
-- depends: follower_changes, repeat_segments
-- materialize: view
select * from repeat_segments
where post_tick is not null
union all by name
-- Most users post a tag once, and need no sorting.
select
    tag_index,
    source_key,
    first_tick as post_tick,
    tick as from_tick,
    follower_change as follower_count,
    adopter_key,
    is_mutual
from follower_changes
where not is_repeater
