-- The one shape that every source is read into before anything is stored.
-- A row with a `reason` is neither a post nor an edge, and leaves once its source has been read.
create temp table staged_posts (
    source_id integer,
    line bigint,
    reason varchar,
    raw varchar,
    user_id varchar,
    posted_at timestamptz,
    post_id varchar,
    record_id varchar,
    handle varchar,
    text varchar,
    tag_cell varchar,
    tags varchar[],
    lang varchar,
    parent_kind varchar,
    parent_id varchar,
    parent_user_id varchar,
    parent_handle varchar,
    original_at varchar,
    original_text varchar,
    kept map (varchar, varchar),
    reported_followers bigint,
    original_followers bigint,
    original_record_id varchar,
    via_id varchar
);

create temp table staged_follows (
    source_id integer,
    line bigint,
    reason varchar,
    raw varchar,
    follower varchar,
    followee varchar,
    followed_at timestamptz,
    record_id varchar,
    is_mutual boolean
);

create temp table staged_raw_tags (source_id integer, staged_row bigint, raw_tag varchar);

create temp table staged_handles (
    source_id integer, user_id varchar, handle varchar, seen_at timestamptz
);

create temp table staged_deletions as
select * from _store.deletions
where false;

create temp table staged_rejects as
select * from _store.rejects
where false;

create temp table duplicate_posts as
select * from _store.post_sightings
where false;

create temp table restaged_follows as
select * from _store.follow_sightings
where false;
