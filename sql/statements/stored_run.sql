-- At most one row: the latest stored run whose fingerprint starts with $input_digest.
select
    run_id,
    settings::varchar as settings,
    notes,
    fingerprint
from main.runs
where starts_with(fingerprint, $input_digest)
order by run_id desc
limit 1
