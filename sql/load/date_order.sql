-- One row: an example of each kind of date such as 03/04/2024 in a source, or null if it has none.
-- Reads: role_rows.
with
words as (
    select
        written_time,
        regexp_extract(
            date_words(written_time), '^(\d\d?) (\d\d?|\pL{3}) (\d\d|\d{4})$', ['a', 'b', 'c']
        ) as parts
    from role_rows
    -- Skip the common formats, which are unambiguous.
    where not is_twitter_time(written_time) and not regexp_matches(written_time, '^\d{4}')
),

dates as (
    select
        written_time,
        parts.a::integer as first_number,
        try_cast(parts.b as integer) as second_number,
        parts.c::integer as last_number
    from words
    where parts.a != ''
)

select
    -- Nobody writes the month first with dots.
    min(written_time) filter (
        second_number <= 12
        and (first_number between 13 and 31 or regexp_matches(written_time, '\d\.\d\d?\.\d'))
    ) as day_first,
    min(written_time) filter (second_number between 13 and 31) as month_first,
    min(written_time) filter (first_number != second_number) as order_matters,
    -- 24/03/14 may begin with its year. But among several dates, the days vary more than the years,
    -- unless all are the first of a month.
    case
        when
            (count(distinct first_number) <= count(distinct last_number) or max(last_number) = 1)
            and month_first is null
            then min(written_time) filter (last_number < 100)
    end as year_unclear
from dates
