-- One row per link from a user who posted one tag to a recipient who did too.
-- depends: linked_posts
-- materialize: table
with
estimated as materialized (
    select
        links,
        _udf_effective_te_pairs(posts, links, timescale) as estimates
    from linked_posts
)

select
    unnest(links, recursive := true), -- noqa: AL03
    unnest(estimates, recursive := true) -- noqa: AL03
from estimated
