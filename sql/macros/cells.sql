-- All that the likelihood sees of a tag: one row per step t and number k of exposing followees,
-- with how many users posted and how many stayed silent.
-- depends: trial_runs
-- bind: arguments = cells_arguments, requested_period = arguments, requested_settings = arguments
-- bind: extent = schema/extent, tag_posts = macro_tag_posts, edges = macro_edges
-- bind: filtered_users = _store.users, filtered_posts = _store.posts, events = cells_macro_events
-- inline: *
create or replace macro cells(
    tag, model := 'ipsi+', step := null, lookback := 4, paper := false, since := null, until := null
) as table
    with
    trial_steps as (
        select
            unnest(range(from_t, next_t))::integer as t,
            k,
            posted,
            silent
        from trial_runs
    )

    select
        t,
        k,
        sum(posted)::bigint as posted,
        sum(silent)::bigint as silent
    from trial_steps
    group by t, k
    order by t, k
