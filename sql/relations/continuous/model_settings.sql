-- One row: what the fits of all tags share, as the argument of the UDF.
-- depends: clock, lag_bins, outages
-- materialize: table
select
    {
        'lag_edges': (select list(lag_bins.to_age order by lag_bins.lag_bin) from lag_bins),
        'outage_edges': (
            select coalesce(list_sort(flatten(list([outages.from_tick, outages.to_tick]))), [])
            from outages
        ),
        'tick_count': clock.last_tick + 1,
        'step_ticks': $step_us::bigint / clock.tick_us,
        'sample_rate': $sample_rate::double
    } as model
from clock
