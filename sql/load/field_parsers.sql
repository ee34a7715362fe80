-- Macros that turn one field of a source into a value, or into null if it has none.

create temp macro trimmed(field) as
case
    when unicode(field) between 33 and 126 and unicode(field[-1]) between 33 and 126 then field
    else regexp_replace(field, '^[\s\pZ\x00]+|[\s\pZ\x00]+$', '', 'g')
end;

-- A spreadsheet leaves #NAME? in place of text that began with @ or =. That is no hashtag.
create temp macro read_text(field) as
case
    when
        unicode(field) in (35, 92) and list_contains(
            ['#N/A', '#NAME?', '#VALUE!', '#REF!', '#DIV/0!', '#NUM!', '#ERROR!', '\N'], field
        )
        then null
    else nullif(nfc_normalize(trimmed(field)), '')
end;

-- Scripts from Python 2 write text as b'caf\xc3\xa9' under Python 3.
create temp macro from_python_bytes(field) as
try(
    decode(
        replace(
            replace(replace(replace(field[3:-2], '\\', '\x5C'), '\n', '\x0A'), '\r', '\x0D'),
            '\''',
            '\x27'
        )::blob
    )
);

create temp macro read_post_text(field) as
read_text(
    case
        when unicode(field) = 98 and regexp_full_match(field, 'b(''.*''|".*")')
            then coalesce(from_python_bytes(field), field)
        else field
    end
);

-- R, pandas and SQL dumps spell out a missing value.
create temp macro read_name(field) as
case
    when
        strlen(field) <= 6 and unicode(field) not between 48 and 57 and list_contains(
            ['NA', 'N/A', 'n/a', '<NA>', 'NaN', 'nan', 'NaT', 'NULL', 'null', 'None'], trim(field)
        )
        then null
    else read_text(field)
end;

-- A data frame with gaps in an id column writes 12 as 12.0. People write '12 or ="12" so that a
-- spreadsheet will keep every digit, and it may group them with commas or no-break spaces.
create temp macro read_id(field) as
case
    when contains(field, '.0') and regexp_full_match(field, '\s*-?\d+\.0\s*') then trim(field)[:-3]
    when unicode(field) in (39, 61) and regexp_full_match(field, '''\d+|="\d+"')
        then trim(field, '''="')
    when
        (contains(field, ',') or contains(field, chr(160)) or contains(field, chr(8239)))
        and regexp_full_match(trimmed(field), '\d{1,3}([,\x{a0}\x{202f}]\d{3})+')
        then regexp_replace(field, '\D', '', 'g')
    else read_name(field)
end;

-- 1.23457E+17: the digits that told one id from the next are gone.
create temp macro is_rounded(id) as
(contains(id, '+') or contains(id, 'E'))
and regexp_full_match(id, '\s*\d([.,]\d+)?([eE]\+|E)\d\d\s*');

create temp macro read_post_id(field) as case when not is_rounded(field) then read_id(field) end;

create temp macro read_parent_id(field) as
case when trim(field) not in ('0', '-1', '0.0', '-1.0') then read_post_id(field) end;

create temp macro read_parent_user(field) as
case when trim(field) not in ('-1', '-1.0') then read_post_id(field) end;

create temp macro read_parent_kind(field) as
case
    when list_contains(['repost', 'retweet', 'true', 'yes', '1'], lower(trim(field))) then 'repost'
    when lower(trim(field)) in ('reply', 'quote') then lower(trim(field))
end;

-- A count as spreadsheets write it (1,234 or 1.234 or 1 234 or 1234.0 or 1.2E+06), or as a profile
-- page abbreviates it (1.2K).
create temp macro parse_formatted_count(field) as
case
    when regexp_full_match(field, '\d+') then try_cast(field as double)
    when regexp_full_match(field, '[1-9]\d{0,2}([,.''’\pZ]\d{2,3})*[,.''’\pZ]\d{3}([.,]00?)?')
        then try_cast(regexp_replace(field, '[.,]00?$|\D', '', 'g') as double)
    when regexp_full_match(field, '\d+([.,]0+|([.,]\d+)?[eE]\+?\d+)')
        then try_cast(replace(field, ',', '.') as double)
    when regexp_full_match(field, '\d+([.,]\d\d?)? ?[kKmM万亿]')
        then
            try_cast(replace(field[:-2], ',', '.') as double)
            * case lower(field[-1])
                when 'k' then 1e3 when 'm' then 1e6 when '万' then 1e4 when '亿' then 1e8
            end
end;

create temp macro parse_count(field) as
case
    when regexp_full_match(field, '\d+') then try_cast(field as double)
    else parse_formatted_count(translate(field, '０１２３４５６７８９，．', '0123456789,.'))
end;

-- No account has a billion followers: such a value is an id or an overflow.
create temp macro validate_follower_count(number) as case when number < 1e9 then number::bigint end;

-- Platforms write these few characters as HTML does.
create temp macro unescaped(html) as
case
    when not contains(html, '&') then html
    else
        replace(
            replace(
                replace(replace(replace(html, '&lt;', '<'), '&gt;', '>'), '&quot;', '"'),
                '&#39;',
                ''''
            ),
            '&amp;',
            '&'
        )
end;

-- The fields of a JSON record that `shape` names, or null if the record is broken.
create temp macro fields(record, shape) as try(from_json(record, to_json(shape)));

-- The map `kept` with null for every value that is neither a number nor a Boolean.
create temp macro erase_text_entries(kept) as
map(
    map_keys(kept),
    [
        if(regexp_full_match(field, '(?i)[\d.e+-]+|true|false'), field, null)
        for field in map_values(kept)
    ]
);

-- Whether a staged row's reason is that it cannot be read.
create temp macro is_rejected(reason) as
reason not in ('blank', 'other', 'deletion', 'account deletion');
