-- The rows of cells, each with its fitted `post_probability` of a post and the network's share of
-- it. The fit is the ranking's own, so ρ is the same to the last digit.
-- depends: cells
-- materialize: table
with
cell_lists as (
    select
        tag_index,
        list(
            { 't': t::bigint, 'k': k::bigint, 'posted': posted, 'silent': silent } order by t, k
        ) as cell_list
    from cells
    where posted + silent > 0
    group by tag_index
),

fitted as materialized (
    select
        tag_index,
        cell_list,
        _udf_fit_cells(cell_list, $delta) as post_probabilities
    from cell_lists
)

select
    tag_index,
    unnest(cell_list, recursive := true), -- noqa: AL03
    unnest(post_probabilities, recursive := true) -- noqa: AL03
from fitted
