-- One row per tag, step and k. Steps that need no ε of their own are pooled as step 0:
-- all of them under $paper, and otherwise those in which nobody posted, where ε is 0.
-- So a small tag costs little however many steps there are.
-- depends: trial_runs
-- materialize: table
with
unpooled_steps as (
    select
        tag_index,
        from_t as t,
        row_number() over (partition by tag_index order by from_t) as position
    from trial_runs
    where posted > 0 and not $paper
    group by tag_index, from_t
),

covering_runs as (
    select
        trial_runs.*,
        coalesce(before_start.position, 0) as own_before,
        coalesce(before_end.position, 0) as own_through
    from trial_runs
    asof left join unpooled_steps as before_start
        on trial_runs.tag_index = before_start.tag_index and trial_runs.from_t > before_start.t
    asof left join unpooled_steps as before_end
        on trial_runs.tag_index = before_end.tag_index and trial_runs.next_t > before_end.t
),

parts as (
    select
        tag_index,
        unnest(generate_series(own_before + 1, own_through)) as t,
        k,
        posted,
        silent
    from covering_runs
    union all
    select
        tag_index,
        0 as t,
        k,
        posted * (next_t - from_t - (own_through - own_before)) as posted,
        silent * (next_t - from_t - (own_through - own_before)) as silent
    from covering_runs
)

select
    tag_index,
    t,
    k,
    sum(posted)::bigint as posted,
    sum(silent)::bigint as silent
from parts
group by tag_index, t, k
