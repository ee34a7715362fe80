-- One row per line that is not blank. Lone surrogates, which are invalid, are removed.
-- Reads: json_lines.
select
    line,
    case
        when (contains(raw, '\ud') or contains(raw, '\uD')) and not json_valid(raw)
            then regexp_replace(raw, getvariable('lone_surrogate_pattern'), '\1', 'g')
        else raw
    end as raw
from json_lines
where starts_with(raw, '{') or regexp_matches(raw, '\S')
