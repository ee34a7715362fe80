-- One row, or none if the source's times are all calendar days.
-- Many programs write a day as its midnight, but a single midnight may be just that.
-- Reads: timed_rows, in UTC.
select count(*) as times
from timed_rows
where is_plausible(instant)
having
    bool_or(epoch_us(instant) % 86400000000 != 0)
    or (min(instant) = max(instant) and bool_or(contains(written_time, ':')))
