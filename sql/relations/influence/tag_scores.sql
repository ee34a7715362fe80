-- One row per tag with scored users, in one trial. alpha is the smallest share of them that holds
-- $theta of the influence, and beta the share with none. Negative estimates count as none.
-- depends: user_scores
-- materialize: inline
with
accumulated as (
    select
        *,
        -- Summed in a fixed order, so that the thread count changes no digit.
        sum(influence) over strongest_first as total_so_far,
        sum(greatest(influence, 0)) over strongest_first as held_so_far,
        row_number() over strongest_first as place
    from user_scores
    window
        strongest_first as (
            partition by tag_key order by influence desc, user_key asc rows unbounded preceding
        )
),

targeted as (
    select
        *,
        -- Rounding must not cost an exact share one more user.
        $theta * max(held_so_far) over (partition by tag_key) * (1 - 1e-12) as target
    from accumulated
)

select
    tag_key,
    arg_max(total_so_far, place) / count(*) as score,
    count(*) as users,
    coalesce(min(place) filter (held_so_far >= target and target > 0), 0) / count(*) as alpha,
    count(*) filter (influence <= 0) / count(*) as beta,
    sum(significant::integer)::bigint as significant_users,
    max(window_us) as window_us
from targeted
group by tag_key
