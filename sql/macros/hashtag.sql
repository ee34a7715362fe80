-- The stored form of a tag as someone typed it: hashtag('#MeToo') is 'metoo'.
create or replace macro hashtag(typed) as
coalesce(
    (
        select any_value(stored_tag) from _store.spellings
        where stored_spelling = aux_bare_tag(typed)
    ),
    aux_fold_tag(aux_bare_tag(typed))
)
