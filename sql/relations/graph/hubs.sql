-- One row per account with at least $min_followers who followed it throughout the period: the
-- largest 63, each with a bit of its own. An inferred graph differs from tag to tag, and has none.
-- depends: aged_edges, degrees, interactions
-- materialize: table
with
candidates as (
    select user_key from degrees
    where followers >= $min_followers and not exists (select 1 from interactions)
),

largest as (
    select
        aged_edges.followee_key as user_key,
        count(*) filter (aged_edges.held_throughout) as followers
    from aged_edges
    semi join candidates on aged_edges.followee_key = candidates.user_key
    group by aged_edges.followee_key
    having followers >= $min_followers
    order by followers desc, aged_edges.followee_key asc
    limit 63
)

select
    *,
    1::bigint << (row_number() over (order by user_key) - 1) as hub_bit
from largest
