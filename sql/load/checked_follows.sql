-- One row per row of a source of follows, in order, with the reason if it is not an edge to store.
-- Reads: timed_rows.
with
checked as (
    select
        *,
        case
            when event is not null then event
            when coalesce(follower, followee, written_time, raw) is null and instant is null
                then 'blank'
            when fault is not null then fault
            when follower is null then 'the follower is missing'
            when followee is null then 'the followee is missing'
            when is_rounded(follower) or is_rounded(followee)
                then 'a user id was rounded by a spreadsheet'
            when contains(follower, chr(10)) or contains(followee, chr(10))
                then 'a user id runs over several lines'
            when starts_with(followee, '[') and ends_with(followee, ']')
                then 'the followee is a whole list, not an id'
            when not is_plausible(instant)
                then
                    'cannot read the time '
                    || coalesce(written_time, typed_time::varchar, wall_time::varchar)
        end as reason
    from timed_rows
)

select
    getvariable('source_id') as source_id,
    line,
    reason,
    case when reason is not null then raw end as raw,
    follower,
    followee,
    instant as followed_at,
    record_id,
    coalesce(is_mutual, false) as is_mutual
from checked
