-- The rows of a source, each with its time as `instant`, or null if that cannot be read.
-- The session's zone is that of times without an offset.
-- Reads: role_rows. Variables: time_format (period, excel, a pattern or null) and day_first.
with
classified as (
    select
        *,
        case
            when getvariable('time_format') in ('period', 'excel') then getvariable('time_format')
            when written_time is null then null
            when getvariable('time_format') is not null then 'patterned'
            when is_twitter_time(written_time) then 'twitter'
            -- Only these go straight to DuckDB's cast, which would guess at zone names like CST.
            when
                regexp_full_match(
                    written_time, '\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?)?'
                )
                then 'iso'
            when regexp_full_match(written_time, short_iso_pattern()) then 'short iso'
            when regexp_full_match(written_time, '\d{9,}(\.\d+)?|\d\.\d{9,}e\+\d+') then 'unix'
            else 'words'
        end as time_style
    from role_rows
),

split as (
    select
        *,
        case
            when time_style = 'short iso'
                then
                    regexp_extract(
                        written_time,
                        short_iso_pattern(),
                        ['year', 'month', 'day', 'hour', 'minute', 'second', 'zone']
                    )
        end as parts,
        case when time_style = 'words' then clock_parts(written_time) end as clock,
        case when time_style = 'words' then date_words(written_time) end as words
    from classified
)

select
    * exclude (time_style, parts, clock, words),
    case time_style
        when 'twitter' then from_twitter(written_time)
        when 'iso' then try_cast(written_time as timestamptz)
        when 'unix' then from_unix(written_time::double)
        when 'short iso' then from_short_iso(parts)
        when 'words' then try_cast(read_date(words) || iso_clock(clock) as timestamptz)
        when 'patterned' then try_strptime(written_time, time_pattern())::timestamptz
        when 'period' then from_period(written_time)
        when 'excel' then from_wall_clock(from_excel(written_time))
        else coalesce(typed_time, try(from_wall_clock(wall_time)))
    end as instant
from split
