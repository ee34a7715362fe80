-- The rows of `scores` with every optional column. Each tag is one family of tests.
-- depends: scores
-- materialize: inline
select
    null::integer as family,
    null::double as p_value,
    null::bigint as window_us,
    null::double as descendants
where false
union all by name
select
    *,
    tag_index as family
from scores
