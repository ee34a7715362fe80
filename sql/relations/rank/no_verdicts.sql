-- An empty `verdicts`, for the published method, which has none.
-- materialize: view
select
    null::integer as tag_key,
    null::double as p_value,
    null::double as q_value,
    null::boolean as is_estimable,
    null::double as top_source_share,
    null::varchar as verdict,
    null::boolean as has_generations
where false
