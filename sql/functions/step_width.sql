-- An INTERVAL or text such as '6h' as a length of time: whole months, or else a fixed span.
-- Null for anything else. That includes 6 and 6M, whose unit is anyone's guess.
create or replace macro aux_step_width(written) as
list_filter(
    [
        try_cast(
            regexp_replace(
                regexp_replace(lower(trim(written::varchar)), '^([a-z]+)$', '1 \1'),
                'mo$',
                'mon'
            ) as interval
        )
    ],
    lambda width: width between interval '1 microsecond' and interval '1000 years'
    and not regexp_full_match(written::varchar, '[\d\s.+eE-]*M?\s*')
    and (aux_months_in(width) = 0 or width = to_months(aux_months_in(width)))
)[1]
