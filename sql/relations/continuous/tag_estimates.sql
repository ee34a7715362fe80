-- One row per fitted tag: the results of the continuous model, with its recorded adoptions. ρ needs
-- the followers who did not adopt, from a loaded graph or from follower counts.
-- depends: clock, export_properties, network_shares, repost_fits, tag_fits, tag_tests
-- depends: unidentified_tags
-- materialize: table
with
rates as (
    select tag_key, rho, rho_low, rho_high, relative_margin, median_delay from tag_fits
    where tag_key not in (select repost_fits.tag_key from repost_fits)
    union all by name
    select * exclude (lag_weights, kernel) from repost_fits
),

combined as (
    select
        rates.*,
        network_shares.* exclude (tag_key),
        unidentified_tags.tag_key is null as has_population,
        coalesce(rates.is_measured, true) and case
            when rates.uses_counts then export_properties.has_follower_counts
            else export_properties.has_follows and has_population
        end as has_rho
    from rates
    inner join network_shares on rates.tag_key = network_shares.tag_key
    left join unidentified_tags on rates.tag_key = unidentified_tags.tag_key
    cross join export_properties
)

select
    combined.tag_key,
    case when combined.has_rho then combined.rho end as rho,
    case when combined.has_rho then combined.rho_low end as rho_low,
    case when combined.has_rho then combined.rho_high end as rho_high,
    case when combined.has_population then tag_fits.epsilon end as epsilon,
    combined.network_share,
    combined.network_share_low,
    combined.network_share_high,
    combined.recorded_share,
    case
        when export_properties.has_reposts then tag_tests.repost_count / tag_tests.adoption_count
    end as repost_share,
    round(combined.median_delay * clock.tick_us / 1000000, 3) as median_delay,
    combined.relative_margin,
    case
        when combined.recorded_share > 0
            then
                combined.recorded_share * combined.lifetime_ratio
                + (1 - combined.recorded_share) * coalesce(tag_fits.reproduction_number, 0)
        else tag_fits.reproduction_number
    end as reproduction_number,
    tag_fits.log_likelihood,
    tag_fits.iterations,
    tag_fits.converged,
    tag_fits.share_low > 0 as has_modeled_effect,
    combined.has_rho,
    coalesce(combined.has_chains, true) as has_chains,
    coalesce(combined.is_measured, true) as is_measured,
    coalesce(combined.uses_counts, false) as uses_counts
from combined
inner join tag_fits on combined.tag_key = tag_fits.tag_key
inner join tag_tests on combined.tag_key = tag_tests.tag_key
cross join clock
cross join export_properties
