-- These views leave out every run that precedes a removal of data.

-- One row per tag in the ranking that was last asked for.
create or replace view latest_spread as
with
-- with: schema/current_runs
latest_runs as (
    select arg_max(run_id, used_at) as run_id from current_runs
    where command = 'rank'
)

select * exclude (run_id)
from spread_results
where run_id in (select latest_runs.run_id from latest_runs)
order by rank;

-- One row per tag in the ranking by influence that was last asked for.
create or replace view latest_memes as
with
-- with: schema/current_runs
latest_runs as (
    select arg_max(run_id, used_at) as run_id from current_runs
    where command = 'memes'
)

select * exclude (run_id)
from meme_results
where run_id in (select latest_runs.run_id from latest_runs)
order by rank;

-- One row per tag and user, from the last time that each tag's influencers were asked for.
create or replace view latest_influencers as
with
-- with: schema/current_runs
latest_runs as (
    select arg_max(run_id, used_at) as run_id from current_runs
    where command = 'influencers'
    group by settings ->> 'tag'
)

select * exclude (run_id)
from influencer_results
where run_id in (select latest_runs.run_id from latest_runs)
order by tag, rank;
