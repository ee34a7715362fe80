-- IN(v,t) as a running sum: one row per event, with the follower's k after it.
-- depends: events
-- materialize: inline
select
    sort_key,
    event_key,
    case
        -- Where k only rises, counting rows is enough, and twice as quick.
        when getvariable('_hashtagdb_k_only_rises')
            then row_number() over own_events - (event_key & 1)
        -- Doubles hold these sums exactly, and spare DuckDB its 128-bit integers.
        else sum(((event_key::integer & 2) - 1 - (event_key::integer & 1))::double) over own_events
    end::integer as k
from events
window own_events as (partition by sort_key order by event_key rows unbounded preceding)
