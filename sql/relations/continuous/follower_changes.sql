-- One row per tag, poster and change in their followers at risk, which holds from `tick` on.
-- edge_change is the same change where the graph causes it, and null where an adoption does.
-- depends: follower_exits, model_edges, new_followers, redated_edges, sample, tag_posters
-- materialize: view
with
redated as (
    select
        redated_edges.tag_index,
        redated_edges.followee_key as user_key,
        model_edges.is_mutual,
        unnest([coalesce(model_edges.follow_tick, 0), redated_edges.follow_tick]) as tick,
        unnest([-1, 1]) as follower_change
    from redated_edges
    inner join model_edges
        on
            redated_edges.followee_key = model_edges.followee_key
            and redated_edges.follower_key = model_edges.follower_key
    where model_edges.draw < (select sample.draw_limit from sample)
),

entries as (
    select *, false as is_mutual, 0 as tick, one_way_count as follower_change
    from tag_posters
    where one_way_count > 0
    union all by name
    select *, true as is_mutual, 0 as tick, mutual_count as follower_change
    from tag_posters
    where mutual_count > 0
    union all by name
    select
        tag_posters.*,
        new_followers.is_mutual,
        new_followers.tick,
        new_followers.follower_count as follower_change
    from tag_posters
    inner join new_followers on tag_posters.user_key = new_followers.user_key
    union all by name
    select
        tag_posters.*,
        redated.* exclude (tag_index, user_key)
    from tag_posters
    inner join redated
        on tag_posters.tag_index = redated.tag_index and tag_posters.user_key = redated.user_key
    where redated.tick is not null
)

select * from follower_exits
union all by name
select
    tag_index,
    user_key as source_key,
    first_tick,
    is_repeater,
    is_mutual,
    tick,
    follower_change,
    follower_change as edge_change
from entries
