-- IN(v,t,Δ) at each adoption: one row per adopter and lookback Δ of the continuous model, with the
-- followees whose latest post of the tag is less than Δ old.
-- depends: clock, exposure_ages, lag_bins, sample_adopters
-- bind: arguments = adoption_exposures_arguments, requested_period = arguments
-- bind: extent = schema/extent, tag_posts = macro_tag_posts, edges = macro_edges
-- bind: filtered_users = _store.users, filtered_posts = _store.posts
-- bind: filtered_mentions = _store.mentions, clock = macro_clock
-- bind: sampled_edge_exceptions = edge_exceptions, sample_posts = macro_posts
-- bind: sample_adopters = macro_adopters, model_edges = macro_model_edges
-- bind: follower_changes = follower_exits
-- inline: *
create or replace macro adoption_exposures(tag, since := null, until := null) as table
    with
    counted as (
        select
            sample_adopters.user_key,
            sample_adopters.first_post_at,
            lag_bins.to_age,
            count(*) filter (exposure_ages.age < lag_bins.to_age) as followees
        from sample_adopters
        left join exposure_ages on sample_adopters.user_key = exposure_ages.adopter_key
        cross join lag_bins
        where sample_adopters.tick >= 0
        group by sample_adopters.user_key, sample_adopters.first_post_at, lag_bins.to_age
    )

    select
        users.user_id,
        counted.first_post_at as adopted_at,
        case
            when aux_months_in(clock.resolution) > 0 then clock.resolution * counted.to_age
            else to_microseconds(clock.tick_us * counted.to_age)
        end as lookback,
        counted.followees
    from counted
    inner join _store.users on counted.user_key = users.user_key
    cross join clock
