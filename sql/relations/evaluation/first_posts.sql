-- One row per tag and user who had posted it by the period's end. t is 0 before the period.
-- depends: posting_steps
-- materialize: inline
select
    tag_index,
    user_key,
    first_post_at,
    case when in_period then t else 0 end as t
from posting_steps
where is_first
