-- One row per post that is a success or ends its author's time at risk: their first or, where
-- repeats count, their first in each step of the period. A followee who posts after last_cause_at
-- exposes them only from the next step.
-- depends: posting_steps, settings
-- materialize: table
select
    posting_steps.tag_index,
    posting_steps.user_key,
    case when posting_steps.in_period then posting_steps.t end as success_t,
    case
        when settings.counts_repeats then settings.last_t + 1
        when posting_steps.in_period then posting_steps.t + 1
        else 1
    end as exit_t,
    case when settings.orders_causes then posting_steps.first_post_at else settings.last_at end
        as last_cause_at
from posting_steps, settings
where case when settings.counts_repeats then posting_steps.in_period else posting_steps.is_first end
