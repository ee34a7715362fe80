-- One row per edge.
-- Format: Gephi edge table
-- Fields: source target type
select
    *,
    lower(trim(cell.type)) in ('undirected', 'mutual') as is_mutual
from cells
