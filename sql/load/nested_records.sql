-- One row per record in a page of them. A page that is broken or of another shape stays whole.
-- Reads: json_records. Variable: records_path, the JSON path of a page's list.
select
    line,
    unnest(
        case
            when try(json_type(raw, getvariable('records_path'))) = 'ARRAY'
                then json_extract_string(raw, getvariable('records_path') || '[*]')
            else [raw]
        end
    ) as raw
from json_records
