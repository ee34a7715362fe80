-- One row per ranked tag: its verdict, with `spread` for both viral and broadcast. The first rule
-- that fits decides; docs/verdicts.md explains each.
-- depends: model_estimates, q_values, tag_estimates, tag_tests
-- materialize: table
with
tested as (
    select
        tag_tests.*,
        q_values.q_value,
        tag_estimates.network_share,
        tag_estimates.network_share_low,
        tag_estimates.network_share_high,
        tag_estimates.recorded_share,
        tag_estimates.uses_counts,
        tag_estimates.has_rho,
        tag_estimates.has_chains,
        tag_estimates.recorded_share > tag_estimates.network_share / 2 as is_mostly_recorded,
        tag_estimates.has_modeled_effect,
        greatest(model_estimates.network_share, tag_estimates.recorded_share) as model_share
    from tag_tests
    inner join tag_estimates on tag_tests.tag_key = tag_estimates.tag_key
    inner join q_values on tag_tests.tag_key = q_values.tag_key
    inner join model_estimates on tag_tests.tag_key = model_estimates.tag_key
),

judged as (
    select
        *,
        link_count * scale >= 10 and link_count >= 2 * expected_links as is_dense,
        case
            when
                q_value <= 0.05
                and least(network_share, coalesce(model_share, 0)) >= get_material_share()
                then 'spread'
            when adoption_count is null then 'no_adoptions'
            when recorded_share >= get_material_share() then 'few_reposts'
            when not has_order then 'one_instant'
            when modeled_count = 0 then 'off_graph'
            -- A cascade that is quicker than the timestamps leaves links to spare, but no order.
            when
                link_count - expected_links >= 3 * sqrt(expected_links + 1)
                and tied_link_count >= (link_count - expected_links) / 2
                then 'coarse_times'
            -- An inferred graph has few of the edges, so a small effect may be a large one.
            when has_modeled_effect and not exists (select 1 from _store.follows)
                then 'inferred_graph'
            when q_value <= 0.001 and not has_modeled_effect then 'poor_fit'
            when network_share_high < get_material_share() then 'small_share'
            when q_value <= 0.05 and network_share >= get_material_share() then 'other_model'
            when q_value <= 0.05 then 'borderline_share'
            when p_value <= 0.05 then 'weak_test'
            when is_dense and not has_modeled_effect and network_share_high < 0.5 then 'small_share'
            else 'uncertain_share'
        end as reason
    from tested
)

select
    *,
    case
        when reason = 'spread' then 'spread'
        when reason != 'small_share' then 'unclear'
        when is_dense then 'community'
        else 'external'
    end as verdict
from judged
