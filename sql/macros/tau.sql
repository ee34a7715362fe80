-- τ: one row per user and step in which that user posted the tag.
-- depends: posting_steps
-- bind: arguments = tau_arguments, requested_period = arguments, requested_settings = arguments
-- bind: extent = schema/extent, tag_posts = macro_tag_posts
-- inline: *
create or replace macro tau(tag, step := null, since := null, until := null) as table
    with
    steps_in_period as (
        select * from posting_steps
        where in_period
    )

    select
        users.user_id,
        steps_in_period.t,
        steps_in_period.is_first
    from steps_in_period
    inner join _store.users on steps_in_period.user_key = users.user_key
