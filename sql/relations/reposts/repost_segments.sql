-- The exposure_segments of the recorded adoptions. Every post exposes its author's followers for
-- its whole life. Followers in the loaded graph stop being at risk when they adopt, which is
-- counted as if all of a user's posts were at their mean tick.
-- depends: audience_totals, export_properties, post_audiences, sample, sample_posts, tag_links
-- materialize: inline
with
poster_ticks as (
    select
        sample_posts.tag_index,
        sample_posts.user_key,
        round(avg(sample_posts.tick))::bigint as tick,
        count(*) as post_count
    from sample_posts
    semi join audience_totals on sample_posts.tag_index = audience_totals.tag_index
    where (select export_properties.has_follows from export_properties)
    group by all
)

select
    post_audiences.tag_index,
    post_audiences.tick as post_tick,
    post_audiences.tick as from_tick,
    null::bigint as to_tick,
    null::integer as source_key,
    post_audiences.follower_count * sample.draw_limit / (1 << 30) as follower_count
from post_audiences, sample
union all by name
select
    tag_links.tag_index,
    poster_ticks.tick as post_tick,
    tag_links.adoption_tick + 1 as from_tick,
    null::bigint as to_tick,
    null::integer as source_key,
    -poster_ticks.post_count as follower_count
from tag_links
inner join poster_ticks
    on
        tag_links.tag_index = poster_ticks.tag_index
        and tag_links.followee_key = poster_ticks.user_key
