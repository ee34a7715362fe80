-- One row per number of exposing followees: the probability of adopting in a step, as seen and as
-- fitted. Above 4 the numbers are pooled, as 5 to 8, 9 to 16 and so on, and so are the highest
-- until they have 30 trials. A trial is one user in one step. The range is Wilson's 95% interval.
-- by_timing is the probability if exposure made no difference: that of everyone in the same steps.
-- depends: fitted_cells
-- materialize: inline
with
tails as (
    select
        k,
        sum(posted + silent) over (order by k desc) as trials
    from fitted_cells
),

capped as (
    select
        *,
        sum(posted) over (partition by t) / sum(posted + silent) over (partition by t) as usual,
        least(k, (select greatest(max(tails.k) filter (tails.trials >= 30), 1) from tails)) as level
    from fitted_cells
),

levels as (
    select
        min(k) as followees,
        max(k) as followees_to,
        sum(posted + silent)::bigint as trials,
        sum(posted)::bigint as adoptions,
        sum(post_probability * (posted + silent) order by t, k) / sum(posted + silent) as fitted,
        sum(usual * (posted + silent) order by t, k) / sum(posted + silent) as by_timing,
        1.96 as z
    from capped
    group by case when level <= 4 then level else pow(2, ceil(log2(level))) end
),

ranges as (
    select
        *,
        (adoptions + z * z / 2) / (trials + z * z) as middle,
        z * sqrt(adoptions * (1 - adoptions / trials) + z * z / 4) / (trials + z * z) as margin
    from levels
)

select
    followees,
    followees_to,
    trials,
    adoptions,
    adoptions / trials as observed,
    greatest(middle - margin, 0) as observed_low,
    least(middle + margin, 1) as observed_high,
    fitted,
    by_timing
from ranges
order by followees
