-- One row: what a database holds that bears on simulating into it, or on finding its truth.
select
    (select count(*) from _store.posts) as posts,
    (select count(*) from _store.follows) as follows,
    count(*) > 0 as has_truth
from duckdb_tables() as tables
where
    tables.database_name = $catalog
    and tables.schema_name = 'main'
    and tables.table_name = 'simulated_truth'
