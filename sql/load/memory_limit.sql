-- One row with DuckDB's memory limit, or none if a load should leave that as it is: it is low
-- already, or the database has no file beside which to put what does not fit.
select current_setting('memory_limit') as memory_limit
from duckdb_databases()
where
    database_name = $catalog and path is not null
    and try(parse_formatted_bytes(current_setting('memory_limit'))) > $max_bytes
