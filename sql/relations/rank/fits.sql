-- One row per tag of this batch: its EM fit, and the share of its adoptions that were reposts.
-- depends: adopters, batch, cells, parents
-- materialize: inline
with
fitted as materialized (
    select
        tag_index,
        _udf_em_fit(
            list({ 't': t::bigint, 'k': k::bigint, 'posted': posted, 'silent': silent }),
            $delta,
            $paper
        ) as fit
    from cells
    group by tag_index
),

adoption_totals as (
    select
        tag_index,
        case
            when 'repost' in (select parents.parent_kind from parents)
                then count(*) filter (is_repost) / count(*)
        end as repost_share
    from adopters
    group by tag_index
)

select
    batch.tag_key,
    unnest(fitted.fit), -- noqa: AL03
    coalesce(1 - fitted.fit.rho_low / nullif(fitted.fit.rho, 0), 0) as relative_margin,
    adoption_totals.repost_share
from batch
left join fitted on batch.tag_index = fitted.tag_index
left join adoption_totals on batch.tag_index = adoption_totals.tag_index
