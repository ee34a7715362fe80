-- One row per tag in $tag_keys, with its tag_index.
-- materialize: table
select
    unnest($tag_keys::integer[]) as tag_key,
    (generate_subscripts($tag_keys::integer[], 1) - 1)::integer as tag_index
