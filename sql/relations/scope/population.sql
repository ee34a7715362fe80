-- One row: |V|, the users who are in the graph or posted before the period's end.
-- depends: bounds, degrees, filtered_posts
-- materialize: table
with
population_users as (
    select degrees.user_key from degrees
    union all
    select filtered_posts.user_key
    from filtered_posts, bounds
    where filtered_posts.posted_at between bounds.history_at and bounds.last_at
),

-- 64 users to a word make far fewer groups than count(distinct) does.
words as (
    select bit_or(1::ubigint << (user_key & 63)::ubigint) as users from population_users
    group by user_key >> 6
)

select coalesce(sum(bit_count(users)), 0)::bigint as size from words
