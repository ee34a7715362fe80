-- One row per tag and group of posts: their tick, the followers of their authors, and
-- those of them in the graph. Only tags whose ρ depends on them are counted. In a sample of the
-- posts, a repost stands for 1 / sample_rate. Reposts of a source whose followers are unknown are
-- left out, here and as adoptions. A reposter whose followers are unknown has the mean count.
-- Without any followers each post counts alike, which still gives the delays.
-- depends: batch, bounds, clock, export_properties, known_followers, missing_originals
-- depends: model_settings, outages, recorded_posts, tag_posts
-- materialize: inline
with
counted_tags as (
    select batch.tag_index from batch, export_properties
    where
        export_properties.has_follower_counts
        or batch.tag_index in (select recorded_posts.tag_index from recorded_posts)
),

repost_weights as (
    select
        recorded_posts.tag_index,
        recorded_posts.user_key,
        recorded_posts.posted_at,
        (recorded_posts.has_audience or export_properties.has_follows)::integer
        / model_settings.model.sample_rate as weight
    from recorded_posts, model_settings, export_properties
    where recorded_posts.posted_at >= (select bounds.history_at from bounds)
),

weighted_posts as (
    select tag_posts.tag_index, tag_posts.user_key, tag_posts.posted_at, 1 as weight
    from tag_posts
    semi join counted_tags on tag_posts.tag_index = counted_tags.tag_index
    where tag_posts.posted_at >= (select bounds.history_at from bounds)
    union all
    select * replace (weight - 1 as weight) from repost_weights
    where weight != 1
    union all
    select tag_index, source_key, posted_at, 1 as weight from missing_originals
    union all
    select repost_weights.* replace (-1 as user_key) from repost_weights
    anti join known_followers on repost_weights.user_key = known_followers.user_key
    where (select export_properties.has_follower_counts from export_properties)
),

source_followers as (
    select
        weighted_posts.tag_index,
        aux_tick_number(epoch_us(weighted_posts.posted_at), clock.resolution, clock.shift_us)
        - clock.tick_zero as tick,
        weighted_posts.weight * case
            when weighted_posts.user_key = -1 then export_properties.mean_follower_count
            when export_properties.has_follows or export_properties.has_follower_counts
                then coalesce(known_followers.followers, 0)
            else 1000000
        end as follower_count,
        weighted_posts.weight * coalesce(known_followers.graph_followers, 0) as graph_follower_count
    from weighted_posts
    left join known_followers on weighted_posts.user_key = known_followers.user_key
    cross join clock
    cross join export_properties
    where weighted_posts.posted_at <= (select bounds.last_at from bounds)
)

-- Time at risk is linear in the ticks of posts that reach the same lag bin by the period's end, so
-- one post at their mean tick can stand for them. An outage or coarse ticks rule that out.
select
    source_followers.tag_index,
    coalesce(
        round(
            sum(source_followers.follower_count * source_followers.tick)
            / nullif(sum(source_followers.follower_count), 0)
        )::bigint,
        0
    ) as tick,
    sum(source_followers.follower_count) as follower_count,
    sum(source_followers.graph_follower_count) as graph_follower_count
from source_followers, clock
group by
    source_followers.tag_index,
    case
        when
            source_followers.tick < 0 or clock.first_lag < 100 or (select count(*) from outages) > 0
            then source_followers.tick
        else clock.last_tick + 1 + get_lag_bin(
            clock.last_tick - source_followers.tick,
            clock.first_lag,
            clock.horizon,
            clock.lag_bin_count
        )
    end
