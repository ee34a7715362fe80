-- One row per row of a source of posts, in order, with the reason if it is not a post to store.
-- Reads: timed_rows.
with
-- Some exports repeat a post's own id as its parent's. That is no parent.
without_self_references as (
    select
        * replace (
            case when repost_id = post_id then null else repost_id end as repost_id,
            case when repost_id = post_id then null else repost_user_id end as repost_user_id,
            case when repost_id = post_id then null else repost_handle end as repost_handle,
            case when reply_id = post_id then null else reply_id end as reply_id,
            case when reply_id = post_id then null else reply_user_id end as reply_user_id,
            case when reply_id = post_id then null else reply_handle end as reply_handle,
            case when quote_id = post_id then null else quote_id end as quote_id,
            case when quote_id = post_id then null else quote_user_id end as quote_user_id,
            case when quote_id = post_id then null else quote_handle end as quote_handle,
            case when via_id = post_id then null else via_id end as via_id
        )
    from timed_rows
),

checked as (
    select
        *,
        case
            when event is not null then event
            when fault is not null then fault
            when
                coalesce(user_id, post_id, text, tag_cell, written_time, raw) is null
                and typed_time is null and wall_time is null
                then 'blank'
            when user_id is null then 'the user is missing'
            when is_rounded(user_id)
                then 'the user id ' || user_id || ' was rounded by a spreadsheet'
            when starts_with(user_id, '{') and contains(user_id, ':')
                then 'the user is a whole object, not an id'
            when is_plausible(instant) then null
            else
                coalesce(
                    'cannot read the time '
                    || coalesce(written_time, typed_time::varchar, wall_time::varchar),
                    'the time is missing'
                )
        end as reason,
        case
            when
                coalesce(repost_id, repost_user_id, repost_handle) is not null
                or parent_kind = 'repost' or starts_with(text, 'RT @')
                then 'repost'
            when
                coalesce(reply_id, reply_user_id, reply_handle) is not null
                or parent_kind = 'reply'
                then 'reply'
            when coalesce(quote_id, quote_user_id, quote_handle) is not null then 'quote'
        end as parent,
        parse_count(followers_count) as followers_number,
        parse_count(original_followers_count) as original_followers_number
    from without_self_references
)

select
    getvariable('source_id') as source_id,
    line,
    reason,
    case when reason is not null then raw end as raw,
    user_id,
    instant as posted_at,
    post_id,
    record_id,
    handle,
    text,
    tag_cell,
    tags,
    lang,
    coalesce(parent_kind, parent) as parent_kind,
    case parent when 'repost' then repost_id when 'reply' then reply_id else quote_id end
        as parent_id,
    case parent
        when 'repost' then repost_user_id
        when 'reply' then reply_user_id
        else quote_user_id
    end as parent_user_id,
    case parent
        when 'repost'
            then coalesce(repost_handle, nullif(regexp_extract(text, '^RT @(\w+):', 1), ''))
        when 'reply' then reply_handle
        else quote_handle
    end as parent_handle,
    original_at,
    original_text,
    original_record_id,
    kept,
    validate_follower_count(followers_number) as reported_followers,
    validate_follower_count(original_followers_number) as original_followers,
    via_id
from checked
