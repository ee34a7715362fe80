-- One row per extra column that a load kept, with the narrowest type that loses nothing.
with
cells as (
    select unnest(map_entries(kept), recursive := true)
    from _store.posts
    where kept is not null
),

-- Among numbers these are gaps. In a column of text they stay, as NA may be Namibia.
entries as (
    select
        key,
        case when value not in ('NA', 'NaN', 'nan', 'NULL', 'null', 'None') then value end as value
    from cells
)

select
    key as column_name,
    case
        when bool_and(regexp_full_match(value, '0|-?[1-9]\d{0,17}')) then 'bigint'
        when bool_and(regexp_full_match(value, '-?(0|[1-9]\d{0,14})(\.\d+)?(e-\d+)?')) then 'double'
        when bool_and(lower(value) in ('true', 'false')) then 'boolean'
        else 'varchar'
    end as column_type
from entries
group by key
order by key
