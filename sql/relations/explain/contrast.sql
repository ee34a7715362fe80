-- One row: how many times as often exposed users adopted one tag as the others. It is Mantel and
-- Haenszel's ratio, which compares within each step, so that a burst of news does not raise it.
-- Null if either side has too few adoptions to divide.
-- depends: fitted_cells
-- materialize: inline
with
sides as (
    select
        sum(posted) filter (k > 0) as exposed_posts,
        sum(posted) filter (k = 0) as other_posts,
        sum(posted + silent) filter (k > 0) / sum(posted + silent) as exposed_share
    from fitted_cells
    group by t
)

select
    case
        when sum(exposed_posts) >= 5 and sum(other_posts) filter (exposed_share > 0) >= 5
            then sum(exposed_posts * (1 - exposed_share)) / sum(other_posts * exposed_share)
    end as ratio
from sides
