-- One row per repost behind a root parent and possible source, who share it by the reposts' delay
-- kernel.
-- depends: fitted_chains, repost_fits
-- materialize: table
with
weighted as (
    select
        fitted_chains.*,
        repost_fits.lag_weights[fitted_chains.lag_bin + 1] as weight
    from fitted_chains
    inner join repost_fits on fitted_chains.tag_key = repost_fits.tag_key
)

select
    tag_key,
    user_key as adopter_key,
    source_key,
    weight / sum(weight) over (partition by tag_key, user_key) as probability
from weighted
