-- One row: the period requested for a run, in the form that bounds reads.
-- $last counts back from the newest mention, even one that the extent leaves out as an outlier. An
-- outlier dated after the latest load has a wrong date, and does not count.
-- depends: extent, filtered_mentions
-- materialize: table
with
newest_outlier as (
    select max(filtered_mentions.posted_at) as posted_at
    from filtered_mentions, extent
    where
        $last::varchar is not null
        and filtered_mentions.posted_at > extent.last_at
        and filtered_mentions.posted_at
        <= (select max(loads.loaded_at) + interval '1 day' from _store.loads)
),

ends as (
    select
        extent.first_at,
        newest_outlier.posted_at is not null as has_newer_outlier,
        coalesce(newest_outlier.posted_at, extent.last_at) as newest_at,
        -- A date stands for its whole day, week or month.
        newest_at + case
            when epoch_us(newest_at) % 86400000000 = 0 and extent.spacing >= interval '1 day'
                then extent.spacing
            else interval '1 microsecond'
        end as end_at
    from extent, newest_outlier
)

select
    case
        when $last::varchar is null then $since::timestamptz
        else greatest(coalesce($until::timestamptz, end_at) - aux_step_width($last), first_at)
    end as requested_since,
    coalesce(
        $until::timestamptz,
        case when has_newer_outlier then newest_at + interval '1 microsecond' end
    ) as requested_until
from ends
