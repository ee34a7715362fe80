-- One row per tag and edge from a poster to an adopter. It is read from the adopter's end, so a
-- hub costs only the followers who adopted.
-- depends: model_edges, sample_adopters, tag_posters
-- materialize: manual
with
followed as (
    select
        sample_adopters.tag_index,
        model_edges.followee_key,
        model_edges.follower_key,
        sample_adopters.tick as adoption_tick,
        model_edges.follow_tick,
        model_edges.is_mutual
    from model_edges
    inner join sample_adopters on model_edges.follower_key = sample_adopters.user_key
    offset 0 -- or the planner may join adopters to posters first
)

select
    followed.*,
    tag_posters.first_tick,
    tag_posters.is_repeater
from followed
inner join tag_posters
    on followed.tag_index = tag_posters.tag_index and followed.followee_key = tag_posters.user_key
