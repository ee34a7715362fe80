-- One row: what DuckDB may use. A limit that it does not write as a size is no limit.
-- Names are qualified because it also runs on the user's connection.
select
    system.main.current_setting('threads') as threads,
    coalesce(
        try(system.main.parse_formatted_bytes(system.main.current_setting('memory_limit'))),
        1e18::bigint
    ) as memory_bytes
