-- The trial events as sort keys, in the types that the join strategy chose. sort_key is tag_index
-- and enough bits of a user's key to tell one partition's followers apart.
-- depends: unpacked_events
-- materialize: inline
with
packed as (
    select
        tag_index::bigint * (1::bigint << getvariable('_hashtagdb_user_bits'))
        | (follower_key & ((1::bigint << getvariable('_hashtagdb_user_bits')) - 1)) as sort_key,
        event_key
    from unpacked_events
)

select
    cast_to_type(sort_key, getvariable('_hashtagdb_sort_key')) as sort_key,
    cast_to_type(event_key, getvariable('_hashtagdb_event_key')) as event_key
from packed
