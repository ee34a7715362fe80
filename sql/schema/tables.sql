-- The tables of format version 2. Those in _store are private: read them through the views.
create schema _store;

-- One row. `definitions` is a digest of the views and macros last stored. Where `counts_periods`,
-- times are period numbers, and period n is stored as n days after 1970-01-01 UTC.
create table _store.format (
    format_version integer not null,
    definitions varchar,
    counts_periods boolean not null
);

-- One row per load of posts or follows that changed something. `has_removals` says whether it
-- removed a source or applied a deletion, and is null for the loads of format 1.
create table _store.loads (
    load_id integer not null,
    kind varchar not null,
    sources varchar[] not null,
    options json not null,
    loaded_at timestamptz not null,
    has_removals boolean
);

-- One row per file or table whose rows are held. `place` is its full path, or else its fingerprint.
-- A path has one row for each of its contents that did not extend the one before.
-- `options` are those that decided how it was read. Where it has times, `counts_periods` says
-- whether they are period numbers.
create table _store.sources (
    source_id integer not null,
    kind varchar not null,
    name varchar not null,
    place varchar not null,
    fingerprint varchar not null,
    options json not null,
    format varchar not null,
    rows_digest varchar not null,
    counts_periods boolean,
    load_id integer not null
);

create table _store.users (
    user_key integer not null,
    user_id varchar not null,
    handle varchar,
    handle_at timestamptz
);

-- One row per source and user: the latest handle there. `_store.users` has the latest of them all.
create table _store.handles (
    source_id integer not null,
    user_id varchar not null,
    handle varchar not null,
    seen_at timestamptz not null
);

create table _store.tags (
    tag_key integer not null,
    tag varchar not null
);

-- The spellings seen that SQL alone would not bring to their stored form.
create table _store.spellings (
    stored_spelling varchar not null,
    stored_tag varchar not null
);

-- Two rows are the same post if they have the same author and digest. `record_id` is another id by
-- which a deletion may name it. `parent_handle` is set where the source gave no more than that of
-- the parent's author. `load_id` is the load that last wrote the row. `reported_followers` is
-- the author's follower count as the source gave it on this post. `via_id` is the `post_id` of the
-- repost through which the author found the original.
create table _store.posts (
    post_key bigint not null,
    user_key integer not null,
    digest ubigint not null,
    posted_at timestamptz not null,
    post_id varchar,
    text varchar,
    lang varchar,
    parent_kind varchar,
    parent_id varchar,
    parent_user_id varchar,
    kept map (varchar, varchar),
    record_id varchar,
    parent_handle varchar,
    source_id integer not null,
    load_id integer not null,
    reported_followers bigint,
    via_id varchar
);

-- What each source said of a post that several hold, so that any one of them can be taken out.
create table _store.post_sightings as
select
    * exclude (load_id, reported_followers, via_id),
    null::integer[] as tag_keys,
    reported_followers,
    via_id
from _store.posts;

-- Each load writes these in tag order, so that reading a few tags skips the rest.
-- An inherited tag is one that a repost has only through its original.
create table _store.mentions (
    tag_key integer not null,
    user_key integer not null,
    posted_at timestamptz not null,
    post_key bigint not null,
    is_inherited boolean not null
);

create table _store.follows (
    followee_key integer not null,
    follower_key integer not null,
    followed_at timestamptz,
    source_id integer not null,
    load_id integer not null
);

-- What each source said of an edge that several hold, or that has a record which can be deleted.
create table _store.follow_sightings (
    followee_key integer not null,
    follower_key integer not null,
    followed_at timestamptz,
    record_id varchar,
    source_id integer not null
);

-- One row per post, follow record or whole account that was deleted on its platform. Kept for good,
-- since what it names may come in any later load. A post of a deleted account has both ids.
create table _store.deletions (
    kind varchar not null,
    record_id varchar,
    user_id varchar
);

-- At most one row: the relation `extent` over all the mentions, renewed by each load.
create table _store.extent (
    first_at timestamptz not null,
    last_at timestamptz not null,
    spacing interval not null,
    strays bigint not null,
    history_at timestamptz,
    collection_start_at timestamptz
);

create table _store.rejects (
    file varchar not null,
    line bigint not null,
    reason varchar not null,
    raw varchar,
    source_id integer not null
);
