-- Stage the hashtags in the text of each post for which the platform listed none.
-- RE2 has no look-around. So the first pattern also takes in whatever would rule a hashtag out
-- (a URL around it, a letter or & before it, # or :// after it). The second keeps the rest.
insert into staged_raw_tags
with
texts as (
    select
        rowid as staged_row,
        case
            when original_text is not null then nfc_normalize(original_text)
            -- A retweet is cut at 140 characters, often in the middle of a hashtag.
            when starts_with(text, 'RT @') and length(text) >= 130
                then regexp_replace(text, '[#＃][^\s#＃]*(…|\.\.\.)$', '')
            else text
        end as text
    from staged_posts
    where source_id = getvariable('source_id') and tags is null
),

candidates as (
    select
        staged_row,
        -- Dumps write a line break as \n, which would glue an n to the hashtag after it.
        unnest(regexp_extract_all(replace(text, '\n#', ' #'), $candidate_pattern)) as candidate
    from texts
    where contains(text, '#') or contains(text, '＃')
),

extracted_tags as (
    select
        candidate,
        regexp_extract(candidate, $hashtag_pattern, 1) as raw_tag
    from candidates
    group by candidate
)

select
    getvariable('source_id') as source_id,
    candidates.staged_row,
    extracted_tags.raw_tag
from candidates
inner join extracted_tags on candidates.candidate = extracted_tags.candidate
where extracted_tags.raw_tag != ''
