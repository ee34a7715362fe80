-- One row per lag bin: the ages of a post, in ticks, from from_age up to but excluding to_age.
-- depends: clock
-- materialize: table
with
numbered as (
    select
        unnest(range(lag_bin_count))::integer as lag_bin,
        lag_bin_count,
        first_lag,
        horizon
    from clock
)

select
    lag_bin,
    case when lag_bin = 0 then 0 else (first_lag << lag_bin) // 2 end as from_age,
    case when lag_bin = lag_bin_count - 1 then horizon else first_lag << lag_bin end as to_age
from numbered
