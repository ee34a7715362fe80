-- One row per table and view in the schema `main` of the database $catalog, with its definition.
-- Reads: DuckDB's catalog.
select table_name as name, sql as definition from duckdb_tables()
where database_name = $catalog and schema_name = 'main'
union all
select view_name as name, sql as definition from duckdb_views()
where database_name = $catalog and schema_name = 'main'
