-- One row per partition, in order, out of at most $partitions with about equal numbers of edges.
-- depends: follower_ranges
-- materialize: inline
with
dealt as (
    select
        first_key,
        (sum(edges) over (order by first_key) - edges) * $partitions // sum(edges) over () as part
    from follower_ranges
)

select min(first_key) as first_key from dealt
group by part
order by part
