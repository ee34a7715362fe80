-- One row per user key from $first_key to $last_key: when that user stops being at risk of one tag.
-- DuckDB filters on a narrow exit_t four times as fast.
-- depends: adoption_events, settings
-- materialize: table
with
posters as not materialized (
    select user_key, exit_t, last_cause_at from adoption_events
    where user_key between $first_key and $last_key
),

exits as (
    select * from posters
    union all
    select
        part.range::integer as user_key,
        settings.last_t + 1 as exit_t,
        settings.last_at as last_cause_at
    from range($first_key, $last_key + 1) as part
    anti join posters on part.range::integer = posters.user_key
    cross join settings
)

select * replace (cast_to_type(exit_t, getvariable('_hashtagdb_event_key')) as exit_t) from exits
