-- One row per poster and group of followers with a draw below $edge_limit who followed them during
-- the period. A group is at most 1% of the followers so far and counts from its mean tick, so an
-- account that gains a million followers costs about a thousand rows for each of its tags.
-- depends: model_edges
-- materialize: table
with
numbered as (
    select
        followee_key,
        is_mutual,
        follow_tick,
        row_number() over (partition by followee_key, is_mutual order by follow_tick) as position
    from model_edges
    where draw < $edge_limit and follow_tick is not null
)

select
    followee_key as user_key,
    is_mutual,
    round(avg(follow_tick))::bigint as tick,
    count(*) as follower_count
from numbered
group by followee_key, is_mutual, floor(ln(position) / ln(1.01))
