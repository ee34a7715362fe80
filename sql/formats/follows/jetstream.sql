-- One row per event. An unfollow names only the record that it undoes.
-- Format: Bluesky Jetstream
-- Fields: did time_us kind
-- Fields: payload.did payload.time
with
-- with: formats/jetstream_events
records as (
    select
        *,
        collection = 'app.bsky.graph.follow' as is_follow
    from jetstream_events
)

select
    line,
    raw,
    case
        when is_follow or notice = 'account deletion' then notice
        when did is not null then 'other'
    end as event,
    uri as record_id,
    did as follower,
    case when is_follow then try(record ->> '$.subject') end as followee,
    seen_at as followed_at
from records
