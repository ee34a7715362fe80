-- One row per window and tag that is ranked in it, or had spread in the one before: how its place
-- changed. Only spread is followed, as places among the other tags are mostly chance. The published
-- method has no verdicts, so there every ranked tag is followed.
-- depends: rankings, windows
-- materialize: inline
with
judged as (
    select
        *,
        coalesce(verdict in ('viral', 'broadcast'), true) as has_spread
    from rankings
),

earlier as (
    select
        age - 1 as age,
        tag,
        rank as previous_rank,
        verdict as previous_verdict,
        rho as previous_rho,
        has_spread as had_spread
    from judged
),

compared as (
    select * from judged
    full join earlier using (age, tag)
    where judged.has_spread is not null or earlier.had_spread
)

select
    period_start,
    period_end,
    rank,
    tag,
    case
        when age = (select max(oldest.age) from windows as oldest) then null
        when has_spread and had_spread and rank < previous_rank then 'rose'
        when has_spread and had_spread and rank > previous_rank then 'fell'
        when has_spread and had_spread then 'steady'
        when has_spread then 'new'
        when had_spread then 'gone'
    end as change,
    previous_rank,
    previous_verdict,
    previous_rho,
    compared.* exclude (
        age, rank, tag, previous_rank, previous_verdict, previous_rho, has_spread, had_spread
    )
from compared
inner join windows using (age)
order by period_end asc, rank asc nulls last, previous_rank asc
