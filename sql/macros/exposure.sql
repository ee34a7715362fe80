-- IN(v,t), or IN(v,t,Δ) when `lookback` is given: one row per user and step where it is not 0.
-- depends: exposure_changes, settings
-- bind: arguments = exposure_arguments, requested_period = arguments
-- bind: requested_settings = arguments, extent = schema/extent, tag_posts = macro_tag_posts
-- bind: edges = macro_edges, filtered_users = _store.users, filtered_posts = _store.posts
-- bind: at_risk_exposures = uncensored_exposures, events = exposure_macro_events
-- inline: *
create or replace macro exposure(
    tag, step := null, lookback := null, since := null, until := null
) as table
    with
    levels as (
        select
            sort_key as follower_key,
            k,
            event_key >> 2 as from_t,
            -- Within a step, k falls and then rises: the last change gives its value.
            lead(event_key >> 2)
                over (partition by sort_key order by event_key, ((event_key & 2) - 1) * k)
                as next_t
        from exposure_changes
    )

    select
        users.user_id,
        unnest(range(levels.from_t, coalesce(levels.next_t, settings.last_t + 1)))::integer as t,
        levels.k as followees
    from levels
    inner join _store.users on levels.follower_key = users.user_key
    cross join settings
    where levels.k > 0
