-- One row per record of a delimited file, without the apostrophes that escape formulas.
-- Reads: source_fields, the variable escaped_formula_pattern.
select
    case
        when
            starts_with(columns(*), '''')
            and regexp_matches(columns(*), getvariable('escaped_formula_pattern'))
            then substr(columns(*), 2)
        else columns(*)
    end
from source_fields
