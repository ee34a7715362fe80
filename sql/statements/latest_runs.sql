-- One row per command that `evaluate` calls: the run that its `latest_` view shows.
select arg_max(run_id, used_at) as run_id
from main.runs
where command in ('rank', 'memes')
group by command
