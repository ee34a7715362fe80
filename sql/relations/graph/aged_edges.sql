-- The edges, each with whether it held from the period's start.
-- depends: bounds, edges
-- materialize: inline
select
    *,
    coalesce(followed_at <= (select bounds.first_at from bounds), true) as held_throughout
from edges
