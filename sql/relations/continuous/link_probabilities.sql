-- One row per adoption of a tag in attributed_tags and followee who may have caused it: the
-- followee's share of the adoption's hazard.
-- depends: attributed_tags, fitted_adoptions, fitted_exposures, source_weights, tag_fits
-- materialize: table
with
fits as materialized (
    select tag_fits.* from tag_fits
    semi join attributed_tags on tag_fits.tag_key = attributed_tags.tag_key
    where tag_fits.rho > 0
),

lag_hazards as (
    select
        tag_key,
        (generate_subscripts(lag_hazards, 1) - 1)::tinyint as lag_bin,
        unnest(lag_hazards) as hazard
    from fits
),

factors as (
    select
        tag_key,
        (generate_subscripts(factors, 1) - 1)::tinyint as stratum,
        unnest(factors) as factor,
        factors[-1] as interest_factor
    from fits
),

external_rates as (
    select
        tag_key,
        unnest(external_rates, recursive := true) -- noqa: AL03
    from fits
),

link_hazards as not materialized (
    select
        fitted_exposures.tag_key,
        fitted_exposures.adopter_key,
        fitted_exposures.source_key,
        fitted_exposures.weight * coalesce(source_weights.weight, 1) * lag_hazards.hazard as hazard
    from fitted_exposures
    inner join lag_hazards
        on
            fitted_exposures.tag_key = lag_hazards.tag_key
            and fitted_exposures.lag_bin = lag_hazards.lag_bin
    left join source_weights
        on
            fitted_exposures.tag_key = source_weights.tag_key
            and fitted_exposures.source_key = source_weights.source_key
    where lag_hazards.hazard > 0
),

network_hazards as (
    select
        tag_key,
        adopter_key,
        sum(hazard) as hazard
    from link_hazards
    group by tag_key, adopter_key
),

total_hazards as (
    select
        fitted_adoptions.tag_key,
        fitted_adoptions.user_key,
        network_hazards.hazard + external_rates.rate
        * (factors.factor + factors.interest_factor * fitted_adoptions.interest) as hazard
    from fitted_adoptions
    inner join network_hazards
        on
            fitted_adoptions.tag_key = network_hazards.tag_key
            and fitted_adoptions.user_key = network_hazards.adopter_key
    inner join factors
        on fitted_adoptions.tag_key = factors.tag_key and fitted_adoptions.stratum = factors.stratum
    asof inner join external_rates
        on
            fitted_adoptions.tag_key = external_rates.tag_key
            and fitted_adoptions.tick >= external_rates.tick
)

select
    link_hazards.tag_key,
    link_hazards.adopter_key,
    link_hazards.source_key,
    link_hazards.hazard / total_hazards.hazard as probability
from link_hazards
inner join total_hazards
    on
        link_hazards.tag_key = total_hazards.tag_key
        and link_hazards.adopter_key = total_hazards.user_key
