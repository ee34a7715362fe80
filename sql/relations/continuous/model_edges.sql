-- One row per edge from a user who posted a fitted tag to a follower in that tag's sample.
-- follow_tick is the first tick after the follow, or null if it held from the period's start.
-- An edge counts as mutual unless the followee's list is known and lacks the follower.
-- depends: bounds, clock, edges, user_activity
-- materialize: table
with
-- The logarithm of each poster's draw_limit takes a byte, whose top bit is is_at_risk. At eight
-- posters to a word the table stays in the cache, and DuckDB joins it by array look-up.
poster_words as materialized (
    select
        user_key >> 3 as word,
        bit_or(
            (log2(draw_limit)::ubigint + 128 * is_at_risk::ubigint) << (8 * (user_key & 7))::ubigint
        ) as limits
    from user_activity
    where draw_limit is not null
    group by word
),

period_edges as not materialized (
    select followee_key, follower_key, followed_at from edges
    where followed_at is null or followed_at <= (select bounds.last_at from bounds)
),

-- `offset 0` keeps the filters out of the joins, where they would rule out the array look-up.
edges_to_posters as (
    select
        period_edges.followee_key,
        period_edges.follower_key,
        get_user_byte(poster_words.limits, period_edges.follower_key) as poster_byte
    from period_edges
    inner join poster_words on period_edges.follower_key >> 3 = poster_words.word
    offset 0
),

edges_from_posters as (
    select
        period_edges.*,
        get_user_byte(poster_words.limits, period_edges.followee_key) as poster_byte,
        draw_user(period_edges.follower_key) as draw
    from period_edges
    inner join poster_words on period_edges.followee_key >> 3 = poster_words.word
    offset 0
),

reverse_edges as (
    select follower_key::bigint << 32 | followee_key as edge_key
    from edges_to_posters
    where is_in_sample(draw_user(followee_key), poster_byte)
),

forward_edges as (
    select * from edges_from_posters
    where is_in_sample(draw, poster_byte)
)

select
    forward_edges.followee_key,
    forward_edges.follower_key,
    forward_edges.draw,
    case
        when forward_edges.followed_at is not null
            then nullif(greatest(
                aux_tick_of_follow(forward_edges.followed_at, clock.resolution, clock.shift_us)
                - clock.tick_zero,
                0
            ), 0)
    end as follow_tick,
    forward_edges.poster_byte < 128
    or (forward_edges.followee_key::bigint << 32 | forward_edges.follower_key)
    in (select reverse_edges.edge_key from reverse_edges) as is_mutual
from forward_edges, clock
