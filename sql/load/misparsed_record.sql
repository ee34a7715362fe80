-- At most one row: a record in which two lines each have a time and a row's worth of fields, so
-- that stray quotation marks may have joined them. Or one with a quoted field that was not taken as
-- such.
-- Reads: source_fields.
with
records as (
    select
        concat_ws($delimiter, unpack(coalesce(columns(*), ''))) as record,
        len([*columns(*)]) as width,
        contains(concat_ws(chr(1), '', *columns(*)), chr(1) || '  "') as is_padded
    from source_fields
    where regexp_matches(concat(*columns(*)), '[\n"]')
)

select record
from records
where
    is_padded or len([
        line for line in string_split(record, chr(10))
        if len(string_split(line, $delimiter)) >= width
        and regexp_matches(line, '(?:^|' || regexp_escape($delimiter) || ')' || $time_pattern)
    ]) > 1
limit 1 -- noqa: ambiguous.order_by_limit
