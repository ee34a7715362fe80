-- One row per edge: from, to, weight and Unix time. The first comment gives the kind of graph.
-- Format: KONECT edge list
-- Comment: ^"?%\s*(sym|asym|bip)\b
select
    *,
    regexp_matches(getvariable('comments'), '^"?%\s*sym') as is_mutual,
    nullif(cell."4", '0') as followed_at,
    case
        when regexp_matches(getvariable('comments'), '^"?%\s*bip')
            then 'the graph is bipartite, so its two ends are not the same users'
        when regexp_matches(getvariable('comments'), '^"?%\s*\w+\s+dynamic')
            then 'the file is a log of edges added and removed, not a list of edges'
        when starts_with(cell."3", '-') then 'an edge with a negative weight is no follow'
    end as fault
from cells
