-- Add one row to `runs`, and return its id. $results is the table that will hold its rows.
insert into main.runs by name
select
    1 + greatest(
        (select max(runs.run_id) from main.runs),
        (select max(results.run_id) from query_table($results) as results),
        0
    ) as run_id,
    $command as command,
    $settings as settings,
    $seed as seed,
    $version as version,
    $loads as loads,
    $notes as notes,
    now() as created_at,
    now() as used_at,
    $fingerprint as fingerprint
returning run_id
