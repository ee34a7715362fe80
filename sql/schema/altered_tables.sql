-- One row per table of the file format, in the database $catalog, that would evaluate an expression
-- from the file when it is read or written, and per cause. $public_tables are those in `main`.
-- Reads: DuckDB's catalog.
with
table_definitions as (
    select
        * exclude (sql),
        -- A literal default evaluates nothing.
        regexp_replace(
            sql, 'DEFAULT\((-?[\w.]+|''[^''()]*''|CAST\(''[tf]'' AS BOOLEAN\))\)', '', 'g'
        ) as definition
    from duckdb_tables()
),

alterations as (
    select database_name, schema_name, view_name as table_name, 'is a view' as cause
    from duckdb_views()
    union all
    select
        database_name,
        schema_name,
        table_name,
        'has a computed default, a generated column or a check constraint' as cause
    from table_definitions
    where regexp_matches(definition, '\b(DEFAULT|GENERATED ALWAYS AS|CHECK) ?\(')
    union all
    select database_name, schema_name, table_name, 'has an index on an expression' as cause
    from duckdb_indexes()
    where contains(expressions::varchar, '(')
    union all
    select database_name, schema_name, table_name, 'has a trigger' as cause
    from duckdb_triggers()
)

select
    schema_name || '.' || table_name as table_name,
    cause
from alterations
where
    database_name = $catalog
    and (
        lower(schema_name) = '_store'
        or (lower(schema_name) = 'main' and list_contains($public_tables, lower(table_name)))
    )
order by all
