-- One row per built-in function with the name of a macro in the database $catalog.
-- Reads: DuckDB's catalog.
select lower(function_name) as function_name
from duckdb_functions()
group by all
having bool_or(database_name = $catalog) and bool_or(database_name = 'system')
