-- One row per ranked tag. Tags that spread come first, then the unclear ones, then the rest. Each
-- group is ordered by ρ (1 − u²), where u is the relative margin of error, so that a tag with few
-- adopters does not lead by chance. Tags without a ρ are ordered by their network adoptions.
-- depends: estimates, ranked_tags, verdicts
-- materialize: inline
with
judged as (
    select
        *,
        case
            when verdicts.verdict in ('viral', 'broadcast') then 1
            when verdicts.verdict = 'unclear' then 2
            else 3
        end as verdict_order
    from estimates
    left join verdicts using (tag_key)
    inner join ranked_tags using (tag_key)
    inner join _store.tags using (tag_key)
)

select
    (row_number() over (
        order by
            verdict_order asc,
            rho * (1 - relative_margin * relative_margin) desc nulls last,
            network_share_low * users desc nulls last,
            rho desc nulls last,
            users desc,
            tag asc
    ))::integer as rank,
    tag,
    verdict,
    rho,
    rho_low,
    rho_high,
    epsilon,
    -- A discrete model has no control for shared interests, so its share needs a test behind it.
    case
        when verdict_order = 1 or network_share_high is not null
            then greatest(network_share, repost_share)
    end as network_share,
    repost_share,
    top_source_share,
    users,
    posts,
    p_value,
    q_value,
    log_likelihood,
    iterations,
    converged,
    network_share_low,
    network_share_high,
    case when verdict_order = 1 or verdict_order = 2 and rho_low > 0 then median_delay end
        as median_delay,
    case when has_generations then reproduction_number end as reproduction_number
from judged
order by rank
