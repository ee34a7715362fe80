-- One row per event. A #word that the client did not mark is no tag to Bluesky.
-- Format: Bluesky Jetstream
-- Fields: did time_us kind
-- Fields: payload.did payload.time
with
-- with: formats/jetstream_events
records as (
    select
        *,
        collection in ('app.bsky.feed.post', 'app.bsky.feed.repost') as is_post,
        fields(
            case when is_post then record end,
            {
                'text': 'varchar', 'langs': ['varchar'], 'tags': ['varchar'],
                'facets': [{ 'features': [{ 'tag': 'varchar' }] }],
                'subject': { 'uri': 'varchar' }, 'via': { 'uri': 'varchar' },
                'reply': { 'parent': { 'uri': 'varchar' } },
                'embed': { 'record': { 'uri': 'varchar', 'record': { 'uri': 'varchar' } } }
            }
        ) as post
    from jetstream_events
)

select
    line,
    raw,
    case
        when is_post or notice = 'account deletion' then notice
        when did is not null then 'other'
    end as event,
    uri as post_id,
    did as user_id,
    handle,
    seen_at as posted_at,
    post.text,
    post.langs[1] as lang,
    list_concat(
        flatten([[mark.tag for mark in facet.features] for facet in post.facets]), post.tags, []
    ) as tags,
    post.subject.uri as repost_id,
    split_part(repost_id, '/', 3) as repost_user_id,
    post.via.uri as via_id,
    post.reply.parent.uri as reply_id,
    split_part(reply_id, '/', 3) as reply_user_id,
    -- A post may also embed a list or a feed.
    nullif(
        regexp_extract(
            coalesce(post.embed.record.uri, post.embed.record.record.uri), '.*\.feed\.post/.*'
        ),
        ''
    ) as quote_id,
    split_part(quote_id, '/', 3) as quote_user_id
from records
