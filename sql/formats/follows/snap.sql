-- One row per edge. A comment says whether each stands for both directions.
-- Format: SNAP edge list
-- Comment: (?im)^"?#\s*(undirected|directed|nodes:|fromnodeid)
select
    *,
    regexp_matches(getvariable('comments'), '(?im)^"?#\s*undirected') as is_mutual
from cells
