-- One row per tag of this batch: the log-likelihood of its posts if the graph played no part. In
-- each step all who have yet to post the tag share one probability, and all who have share another.
-- depends: population, posting_steps
-- materialize: inline
with
counted as (
    select
        tag_index,
        case when in_period then t else 0 end as step,
        count(*) filter (is_first) as firsts,
        count(*) filter (in_period and not is_first) as repeats
    from posting_steps
    group by tag_index, step
),

steps as (
    select
        *,
        sum(firsts) over (partition by tag_index order by step) - firsts as adopted_before
    from counted
),

post_probabilities as (
    select
        steps.tag_index,
        unnest([true, false]) as is_first,
        unnest([steps.firsts, steps.repeats]) as posted,
        unnest([population.size - steps.adopted_before, steps.adopted_before]) as trials
    from steps, population
    where steps.step > 0
),

terms as (
    select
        *,
        posted * ln(posted / trials)
        + (trials - posted) * ln(greatest(trials - posted, 1) / trials) as term
    from post_probabilities
    where posted > 0
)

select
    tag_index,
    coalesce(sum(posted) filter (is_first), 0)::bigint as adoptions,
    coalesce(fsum(term) filter (is_first), 0) as of_firsts,
    coalesce(fsum(term) filter (not is_first), 0) as of_repeats
from terms
group by tag_index
order by tag_index
