-- One row per item of a JSON array, or per value in a file of several. `line` counts them.
select
    row_number() over () as line,
    json::varchar as raw
from read_json_objects($path, format = $json_format, maximum_object_size = $max_line_bytes)
