-- One row per tag and repost, reply or quote of this trial that has the tag or answers a post
-- with it. answers_tag is false where the parent is known, and is not one of the tag's posts.
-- depends: bounds, parents, trial_posts, unsampled
-- materialize: inline
with
in_trial as (
    select parents.*
    from parents
    anti join unsampled on parents.post_key = unsampled.post_key
    cross join bounds
    where
        parents.source_key != parents.user_key
        and parents.posted_at between bounds.first_at and bounds.last_at
),

matched as (
    select trial_posts.tag_index, in_trial.*, in_trial.parent_key is null as answers_tag
    from in_trial
    inner join trial_posts on in_trial.post_key = trial_posts.post_key
    union all
    select trial_posts.tag_index, in_trial.*, true as answers_tag
    from in_trial
    inner join trial_posts on in_trial.parent_key = trial_posts.post_key
)

select
    tag_index,
    post_key,
    user_key,
    source_key,
    parent_key,
    bool_or(answers_tag) as answers_tag
from matched
group by tag_index, post_key, user_key, source_key, parent_key
