-- One row if a tag in $tags was never posted: that tag, and the stored tags most like it.
-- materialize: inline
with
unknown as (
    select unnest($tags::varchar[]) as requested_tag
    except
    select tags.tag from _store.tags
),

first_unknown as (select min(requested_tag) as requested_tag from unknown)

select
    first_unknown.requested_tag,
    (
        select max_by(tags.tag, jaro_winkler_similarity(tags.tag, first_unknown.requested_tag), 3)
        from _store.tags
        where jaro_winkler_similarity(tags.tag, first_unknown.requested_tag) >= 0.8
    ) as near_tags
from first_unknown
where first_unknown.requested_tag is not null
