-- One row per adoption without a recorded source and exposing followee, by lag bin. Over a mutual
-- edge a post with the adoption's own timestamp has half the weight, because either user may have
-- been first.
-- depends: clock, exposure_ages, sample_adopters
-- materialize: table
with
recorded_adopters as (
    select * from sample_adopters
    where is_recorded
),

ages as (
    select exposure_ages.* from exposure_ages
    anti join recorded_adopters
        on
            exposure_ages.tag_index = recorded_adopters.tag_index
            and exposure_ages.adopter_key = recorded_adopters.user_key
)

select
    ages.tag_index,
    ages.adopter_key,
    ages.source_key,
    get_lag_bin(ages.age, clock.first_lag, clock.horizon, clock.lag_bin_count) as lag_bin,
    (case when ages.is_mutual and ages.age = 0 then 0.5 else 1 end)::float as weight
from ages, clock
