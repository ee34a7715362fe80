-- At most one row: a time that the pattern in --time-format can read.
-- Reads: timed_rows.
select written_time
from timed_rows
where written_time is not null and is_plausible(instant)
limit 1 -- noqa: ambiguous.order_by_limit
