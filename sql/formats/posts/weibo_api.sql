-- One row per status, as Weibo's API and site give them, and one for the original that a repost
-- encloses. What is left of a deleted original has no author.
-- Format: Weibo statuses
-- Fields: mid created_at user.id reposts_count
-- Hashtags: weibo
with
records as (
    select
        line,
        unnest(
            case
                when try(raw ->> '$.retweeted_status.user.id') is null then [raw]
                else [raw, raw ->> '$.retweeted_status']
            end
        ) as record
    from source_rows
),

parsed as (
    select
        *,
        fields(
            record,
            {
                'mid': 'varchar', 'created_at': 'varchar', 'text': 'varchar',
                'text_raw': 'varchar', 'longText': { 'longTextContent': 'varchar' },
                'user': { 'id': 'varchar', 'screen_name': 'varchar', 'followers_count': 'varchar' },
                'retweeted_status': { 'mid': 'varchar', 'user': { 'id': 'varchar' } }
            }
        ) as status
    from records
)

select
    line,
    record as raw,
    status.mid as post_id,
    status.user.id as user_id,
    status.user.screen_name as handle,
    status.user.followers_count,
    status.created_at as posted_at,
    coalesce(
        status.longtext.longtextcontent,
        status.text_raw,
        unescaped(regexp_replace(status.text, '</?(?:a|br|img|span)\b[^>]*>', '', 'g'))
    ) as text,
    status.retweeted_status.mid as repost_id,
    status.retweeted_status.user.id as repost_user_id
from parsed
