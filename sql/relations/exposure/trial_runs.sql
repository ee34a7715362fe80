-- The cells, run-length encoded: in each step from from_t up to next_t, this many users with k
-- exposing followees posted, or stayed silent. Only changes are counted, and everyone starts at
-- k = 0, so the cost depends on the exposure count and not users × steps.
-- depends: adoption_events, exposure_transitions, population, posting_steps, settings
-- materialize: inline
with
successes as (
    select * from exposure_transitions
    where change = 0
),

silent_changes (tag_index, t, k, users) as (
    select distinct posting_steps.tag_index, 1, 0, population.size from posting_steps, population
    union all
    select tag_index, t, k, users from exposure_transitions
    union all
    select tag_index, t, k - change, -users from exposure_transitions
    union all
    -- Those who adopted before the period are never at risk; the others leave by succeeding.
    select tag_index, 1, 0, -1 from adoption_events
    where success_t is null
    union all
    select tag_index, t, k, -users from successes
    union all
    select successes.tag_index, successes.t + 1, successes.k, successes.users
    from successes, settings
    where settings.counts_repeats
),

silent_levels as (
    select
        tag_index,
        k,
        t as from_t,
        lead(t) over level_in_time as next_t,
        sum(sum(users)) over level_in_time as silent
    from silent_changes
    group by tag_index, k, t
    window level_in_time as (partition by tag_index, k order by t)
)

select
    silent_levels.tag_index,
    silent_levels.k,
    silent_levels.from_t,
    coalesce(silent_levels.next_t, settings.last_t + 1) as next_t,
    0 as posted,
    silent_levels.silent::bigint as silent
from silent_levels, settings
where silent_levels.silent > 0 and silent_levels.from_t <= settings.last_t
union all
select
    tag_index,
    k,
    t as from_t,
    t + 1 as next_t,
    users as posted,
    0 as silent
from successes
