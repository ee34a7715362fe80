-- One row per JSON record that is rejected.
-- Reads: checked_rows.
select
    line,
    case
        when json_valid(raw) then reason
        when regexp_matches(raw, '\\x[89a-f][0-9a-f].*\}\s*$')
            then 'it is not UTF-8 text (see --encoding)'
        else 'it is not valid JSON'
    end as reason,
    rtrim(raw, chr(10)) as raw
from checked_rows
where is_rejected(reason)
order by line, staged_row
