-- One row: the counts of a source's rows, by outcome.
-- Reads: source_reasons.
select
    count(*) filter (reason is distinct from 'blank') as rows,
    count(*) filter (reason is null) as usable,
    count(reason) as unusable,
    count(*) filter (reason = 'other') as skipped,
    count(*) filter (is_rejected(reason)) as rejected
from source_reasons
