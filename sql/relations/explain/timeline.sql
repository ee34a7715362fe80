-- One row per step: one tag's adoptions, and how many came from another user and from outside.
-- `network` is the sum of `followees` and `other_reposts`, whose source is not known to be
-- followed. `known` is the part of it that reposts, quotes or answers a post.
-- depends: adoptions, sources, steps
-- materialize: inline
with
counted as (
    select
        t,
        count(*) as adoptions
    from adoptions
    group by t
),

traced as (
    select
        t,
        round(sum(probability), 9) as network,
        round(sum(probability) filter (is_followed), 9) as followees,
        count(distinct user_key) filter (basis != 'model') as known
    from sources
    group by t
)

select
    steps.t,
    steps.starts_at,
    coalesce(counted.adoptions, 0) as adoptions,
    coalesce(traced.network, 0) as network,
    round(coalesce(counted.adoptions, 0) - coalesce(traced.network, 0), 9) as outside,
    coalesce(traced.known, 0) as known,
    coalesce(traced.followees, 0) as followees,
    round(coalesce(traced.network, 0) - coalesce(traced.followees, 0), 9) as other_reposts
from steps
left join counted on steps.t = counted.t
left join traced on steps.t = traced.t
order by steps.t
