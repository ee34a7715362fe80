-- One row per user whose followers are known: the larger of the export's count up to the period's
-- end and the loaded graph's. Inferred edges do not count.
-- depends: degrees, reported_followers
-- bind: filtered_posts = posts_until_period_end
-- materialize: table
with
-- Some exports write 0 for every user.
reported_counts as (
    select * from reported_followers
    where (select max(others.reported_followers) from reported_followers as others) > 0
),

loaded_degrees as (
    select * from degrees
    where exists (select 1 from _store.follows)
)

select
    user_key,
    greatest(reported_counts.reported_followers, loaded_degrees.followers) as followers,
    coalesce(loaded_degrees.followers, 0) as graph_followers,
    reported_counts.user_key is not null as is_reported
from reported_counts
full join loaded_degrees using (user_key)
