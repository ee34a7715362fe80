-- Store the new tags, and the raw tags that hashtag() cannot normalize in SQL.
-- Reads: normalized_tags.
insert into _store.tags (tag_key, tag)
with
new_tags as (
    select tag from normalized_tags
    except
    select tag from _store.tags
)

select
    (select coalesce(max(tags.tag_key), -1) from _store.tags) + row_number() over (order by tag)
        as tag_key,
    tag
from new_tags;

insert into _store.spellings (stored_spelling, stored_tag)
with
unprefixed_tags as (
    select
        aux_bare_tag(raw_tag) as unprefixed_tag,
        tag
    from normalized_tags
    -- Lower case is all that plain ASCII needs.
    where strlen(raw_tag) != length(raw_tag)
)

select * from unprefixed_tags
where aux_fold_tag(unprefixed_tag) != tag
except
select
    stored_spelling,
    stored_tag
from _store.spellings;
