-- One row per record of a UTF-8 file without a header, all as text. A broken record is an error.
-- Nothing is left to DuckDB's sniffer, which can skip rows silently.
select *
from
    read_csv(
        $path,
        auto_detect = false,
        header = false,
        delim = $delimiter,
        quote = '"',
        escape = '"',
        columns = $columns,
        new_line = '\n',
        max_line_size = $max_line_bytes,
        buffer_size = $max_line_bytes
    )
