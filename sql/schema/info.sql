-- One row: what the database holds.
with
user_counts as (
    select
        count(*) as users,
        count(*) filter (posts > 0) as posters,
        count(*) filter (posts > 0 and followers + followees > 0) as posters_in_graph
    from main.users
)

select
    (select count(*) from _store.posts) as posts,
    (select count(*) from _store.mentions) as mentions,
    (select count(*) from _store.tags) as tags,
    (select count(*) from _store.follows) as follows,
    user_counts.users,
    user_counts.posters,
    user_counts.posters_in_graph,
    extent.first_at as first_mention,
    extent.last_at as last_mention,
    coalesce(extent.strays, 0) as stray_mentions,
    aux_step_label(aux_usual_step(extent.first_at, extent.last_at, extent.spacing))
        as default_step,
    (select count(*) from _store.rejects) as rejects,
    (select count(*) from _store.loads) as loads,
    (select count(*) from main.runs) as runs,
    (select format.format_version from _store.format) as format_version
from user_counts
left join _store.extent on true
