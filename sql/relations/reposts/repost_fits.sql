-- One row per tag in repost_inputs: its estimates with the recorded adoptions added to the graph's
-- fit. The reposts' kernel is shrunk towards the shape $repost_kernel. uses_counts says that the
-- graph lacks over a fifth of the followers, so that the other network adoptions are divided by the
-- follower counts too. In a panel they are not, since those of other users were not collected: it
-- has the followees of nearly every poster, and users who posted nothing.
-- depends: export_properties, model_settings, network_shares, repost_inputs, tag_fits
-- depends: user_activity
-- materialize: table
with
population as (
    select
        count(*) filter (is_at_risk and has_mention) >= 0.95 * count(*) filter (has_mention)
        and count(*) filter (not has_mention) >= 0.02 * count(*) filter (is_at_risk) as is_panel
    from user_activity
    where exists (select 1 from repost_inputs)
),

fitted as materialized (
    select
        repost_inputs.tag_key,
        repost_inputs.has_chains,
        len(repost_inputs.sources) > 0 or network_shares.recorded_share = 0 as is_measured,
        not export_properties.has_follows
        or export_properties.has_follower_counts and repost_inputs.graph_coverage < 0.8
        and not population.is_panel as uses_counts,
        _udf_add_reposts(
            repost_inputs.sources,
            repost_inputs.lag_exposures,
            {
                'uses_counts': uses_counts,
                'rho': [tag_fits.rho, tag_fits.rho_low, tag_fits.rho_high],
                'adoption_counts': network_shares.modeled_counts,
                'lag_hazards': tag_fits.lag_hazards
            },
            model_settings.model,
            $repost_kernel::double[]
        ) as fit
    from repost_inputs
    inner join tag_fits on repost_inputs.tag_key = tag_fits.tag_key
    inner join network_shares on repost_inputs.tag_key = network_shares.tag_key
    cross join model_settings
    cross join export_properties
    cross join population
)

select
    fitted.* exclude (fit),
    unnest(fitted.fit) -- noqa: AL03
from fitted
