-- One row per status, or per event of the streaming API. Numeric ids hold on one server only, so a
-- post is known by its address and a user as name@server.
-- Format: Mastodon statuses
-- Fields: uri created_at account.acct
-- Fields: event payload
-- The linter takes the fields of a struct for the columns of a table.
-- noqa: disable=references.from
with
unwrapped as (
    select
        line,
        try(raw ->> '$.event') as streamed,
        coalesce(try(raw ->> '$.payload'), raw) as record
    from source_rows
),

parsed as (
    select
        *,
        [
            fields(
                body,
                {
                    'id': 'varchar', 'uri': 'varchar', 'created_at': 'varchar',
                    'content': 'varchar', 'language': 'varchar', 'tags': [{ 'name': 'varchar' }],
                    'account': {
                        'id': 'varchar', 'acct': 'varchar', 'url': 'varchar',
                        'followers_count': 'varchar'
                    },
                    'in_reply_to_id': 'varchar', 'in_reply_to_account_id': 'varchar',
                    'mentions': [{ 'id': 'varchar', 'acct': 'varchar', 'url': 'varchar' }]
                }
            ) for body in [
                record,
                try(record ->> '$.reblog'),
                try(coalesce(record ->> '$.quote.quoted_status', record ->> '$.quote'))
            ]
        ] as bodies
    from unwrapped
),

named as (
    select
        *,
        bodies[1] as status,
        coalesce(bodies[2], bodies[1]) as tagged
    from parsed
),

statuses as materialized (
    select
        *,
        -- The author, those of the boosted and the quoted status, and the account replied to.
        [
            if(
                contains(account.acct, '@'),
                account.acct,
                account.acct || '@' || split_part(account.url, '/', 3)
            ) for account in [
                status.account,
                bodies[2].account,
                bodies[3].account,
                [
                    known for known in list_append(status.mentions, status.account)
                    if known.id = status.in_reply_to_account_id
                ][1]
            ]
        ] as users,
        [
            unescaped(
                regexp_replace(
                    regexp_replace(body.content, '<br ?/?>|</p>', chr(10), 'g'), '<[^>]*>', '', 'g'
                )
            ) for body in bodies[:2]
        ] as texts,
        regexp_extract_all(tagged.content, '<a [^>]*>[#＃](?:<span[^>]*>)?([^<]+)', 1) as written
    from named
),

addresses as (
    select
        status.id,
        min(status.uri) as uri,
        min(users[1]) as user_id
    from statuses
    group by status.id
)

select
    statuses.line,
    statuses.record as raw,
    case
        when streamed = 'delete' then 'deletion'
        when streamed not in ('update', 'status.update') then 'other'
    end as event,
    status.uri as post_id,
    if(streamed = 'delete', record, status.id) as record_id,
    users[1] as user_id,
    users[1] as handle,
    status.account.followers_count,
    status.created_at as posted_at,
    texts[1] as text,
    status.language as lang,
    -- The server's list has lost its accents, so it only adds tags that the text does not show.
    written || [
        listed.name for listed in coalesce(tagged.tags, [])
        if not coalesce(
            list_bool_or([
                lower(listed.name) like regexp_replace(
                    lower(nfc_normalize(tag)), '[\x{c0}-\x{24f}\x{1e00}-\x{1eff}]', '_', 'g'
                ) for tag in written
            ]),
            false
        )
    ] as tags,
    bodies[2].uri as repost_id,
    users[2] as repost_user_id,
    users[2] as repost_handle,
    bodies[2].created_at as original_at,
    bodies[2].id as original_record_id,
    texts[2] as original_text,
    bodies[2].account.followers_count as original_followers_count,
    case when bodies[2] is null and status.in_reply_to_id is not null then 'reply' end
        as parent_kind,
    addresses.uri as reply_id,
    coalesce(users[4], addresses.user_id) as reply_user_id,
    bodies[3].uri as quote_id,
    users[3] as quote_user_id
from statuses
left join addresses on status.in_reply_to_id = addresses.id
