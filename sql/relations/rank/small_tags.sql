-- One row per tag in $tags, for those too small to be ranked.
-- depends: filtered_mentions, settings
-- materialize: inline
with
in_period as (
    select filtered_mentions.*
    from filtered_mentions, settings
    where filtered_mentions.posted_at between settings.first_at and settings.last_at
)

select
    tags.tag,
    case when not $paper then 'unclear' end as verdict,
    count(distinct in_period.user_key) as users,
    count(in_period.user_key) as posts
from _store.tags
left join in_period on tags.tag_key = in_period.tag_key
where tags.tag in (select unnest($tags::varchar[]))
group by tags.tag
order by tags.tag
