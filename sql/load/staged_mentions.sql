-- One row per staged post and tag in it, from its text, its tag column and its list alike.
-- Reads: normalized_tags.
with
raw_tag_keys as (
    select
        normalized_tags.raw_tag,
        tags.tag_key,
        md5_number_lower(tags.tag) as tag_digest
    from normalized_tags
    inner join _store.tags on normalized_tags.tag = tags.tag
)

select distinct
    staged_raw_tags.staged_row,
    raw_tag_keys.tag_key,
    raw_tag_keys.tag_digest
from staged_raw_tags
inner join raw_tag_keys on staged_raw_tags.raw_tag = raw_tag_keys.raw_tag
