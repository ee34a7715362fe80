-- One row: what a run is about to read. Runs with equal contents and settings give equal results.
-- depends: excluded_posts, excluded_users
-- materialize: inline
select
    (select coalesce(list(load_id order by load_id), []) from _store.loads) as loads,
    (select count(*) from _store.posts) as posts,
    (select count(*) from _store.mentions) as mentions,
    (select count(*) from _store.follows) as follows,
    (select bool_or(counts_periods) from _store.format) as counts_periods,
    (select count(distinct name) from excluded_users) as matched_names,
    -- A condition may read other tables, so its text does not say which posts it excluded.
    (select bit_xor(hash(post_key + 1)) from excluded_posts) as dropped_posts_digest
