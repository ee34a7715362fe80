-- One row per tag: its rows of lag_exposures, as the UDFs take them.
-- depends: lag_exposures
-- materialize: inline
with
exposures as (select * from lag_exposures)

select
    tag_index,
    list({ 'lag_bin': lag_bin, 'observed': observed, 'lifetime': lifetime }) as lag_exposures
from exposures
group by tag_index
