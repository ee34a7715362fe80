-- One row per success of the model: a user's first post with a tag or, under ipsi+s, the first in
-- each step. cell_t is the number that cells gives its step.
-- depends: posting_steps, settings
-- materialize: table
select
    posting_steps.tag_index,
    posting_steps.user_key,
    posting_steps.t,
    posting_steps.first_post_at as adopted_at,
    posting_steps.is_first,
    case
        when settings.orders_causes
            then dense_rank() over (partition by posting_steps.tag_index order by posting_steps.t)
        else 0
    end as cell_t
from posting_steps, settings
where posting_steps.in_period and (posting_steps.is_first or settings.counts_repeats)
