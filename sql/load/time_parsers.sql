-- The macros with which load/timed_rows reads a time. Each gives null for what it cannot read.

create temp macro in_utc(wall_clock) as make_timestamptz(epoch_us(wall_clock));

create temp macro from_wall_clock(wall_clock) as
case
    when not isfinite(wall_clock) then null
    -- The cast looks the zone up row by row, which is slow.
    when current_setting('timezone') = 'UTC' then in_utc(wall_clock)
    else wall_clock::timestamptz
end;

-- The unit follows from the size, for any time after 1973. Smaller numbers are not times.
create temp macro from_unix(number) as
try(
    make_timestamptz(
        case
            when number >= 1e17 then number / 1e3
            when number >= 1e14 then number
            when number >= 1e11 then number * 1e3
            when number >= 1e8 then number * 1e6
        end::bigint
    )
);

create temp macro from_period(written) as
case
    when regexp_full_match(written, '-?\d{1,6}(\.0+)?')
        then make_timestamptz(written::double::bigint * 86400000000)
end;

-- Days from the end of 1899, which is 25,569 days before 1970.
create temp macro from_excel(written) as
case
    when regexp_full_match(written, '\d{1,5}([.,]\d+)?')
        then
            make_timestamp(
                ((replace(written, ',', '.')::double - 25569) * 86400)::bigint * 1000000
            )
end;

create temp macro time_pattern() as
case when contains(getvariable('time_format'), '%') then getvariable('time_format') else '%c' end;

create temp macro is_twitter_time(written) as written like '___ ___ __ __:__:__ +0000 ____';

create temp macro from_twitter(written) as
in_utc(try_strptime(written, '%a %b %d %H:%M:%S +0000 %Y'));

-- ISO 8601 without its punctuation, or cut short: 20240314T2130Z, 2024-03-14T21, 2024031421.
create temp macro short_iso_pattern() as
'^(199\d|20\d\d)-?(\d\d)-?(\d\d)(?:T?(\d\d)(?::?(\d\d)(?::?(\d\d(?:\.\d+)?))?)?(Z|[+-][\d:]+)?)?$';

create temp macro from_short_iso(parts) as
try_cast(
    parts.year || '-' || parts.month || '-' || parts.day || ' ' || lpad(parts.hour, 2, '0') || ':'
    || lpad(parts.minute, 2, '0') || ':' || coalesce(nullif(parts.second, ''), '00') || parts.zone
    as timestamptz
);

create temp macro clock_pattern() as
'(?i)(?:^|T|\s(?:at\s|-\s)?)(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?'
|| '\s*(z\b|utc|gmt)?\s*([+-]\d\d(?::?\d\d)?\b)?(?: \(.*\)$|\[.*\]$)?';

create temp macro clock_parts(written) as
regexp_extract(written, clock_pattern(), ['hour', 'minute', 'second', 'half', 'utc', 'shift']);

-- The date of a written time, as words with single spaces: '31 01 2024', 'Jan 31 2024'.
create temp macro date_words(written) as
trim(
    regexp_replace(
        regexp_replace(
            regexp_replace(written, clock_pattern(), ' '),
            '(?i)^\s*(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|(sep)t\b',
            '\1\2',
            'g'
        ),
        '[\s\pZ,./·年月日-]+',
        ' ',
        'g'
    )
);

create temp macro read_date(words) as
case
    when regexp_full_match(words, '\d{4} \d\d? \d\d?') then try_strptime(words, '%Y %m %d')
    when regexp_full_match(words, '\d\d? \d\d? \d{4}')
        then try_strptime(words, if(getvariable('day_first'), '%d %m %Y', '%m %d %Y'))
    when regexp_full_match(words, '\d\d? \d\d? \d\d')
        then try_strptime(words, if(getvariable('day_first'), '%d %m %y', '%m %d %y'))
    when regexp_full_match(words, '\d\d? \pL{3} \d\d') then try_strptime(words, '%d %b %y')
    when regexp_full_match(words, '\d{4} \d\d') then try_strptime(words, '%Y %m')
    when regexp_full_match(words, '\d{8}') then try_strptime(words, '%Y%m%d')
    else try_strptime(words, ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y'])
end::date;

create temp macro iso_clock(clock) as
case
    when clock.hour = '' then ''
    else
        ' ' || case lower(clock.half)
            when 'a' then clock.hour::integer % 12
            when 'p' then clock.hour::integer % 12 + 12
            else clock.hour::integer
        end
        || ':' || clock.minute || coalesce(nullif(replace(clock.second, ',', '.'), ''), ':00')
        || coalesce(nullif(clock.shift, ''), if(clock.utc = '', '', '+00'))
end;

-- Placerecords_paths such as year 1 or infinity are not times.
create temp macro is_plausible(instant) as
coalesce(
    instant between timestamptz '1800-01-01 00:00:00+00' and timestamptz '2200-01-01 00:00:00+00',
    false
);
