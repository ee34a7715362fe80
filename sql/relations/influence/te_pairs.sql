-- One row for each of the $top ordered pairs of one tag's scored users with most transfer entropy.
-- depends: ticks
-- materialize: table
with
chosen as materialized (select _udf_te_pairs(posts, bins, $top) as pairs from ticks)

select
    unnest(pairs, recursive := true), -- noqa: AL03
    null::double as p_value,
    null::bigint as responses,
    null::double as expected
from chosen
