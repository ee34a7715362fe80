-- From format 1 to 2: the results of the continuous model. They are null in earlier runs.
alter table spread_results add column if not exists network_share_low double;
alter table spread_results add column if not exists network_share_high double;
alter table spread_results add column if not exists median_delay double;
alter table spread_results add column if not exists reproduction_number double;
alter table influencer_results add column if not exists descendants double;

-- Follower counts and `via_id`. They are null until the source is loaded again.
alter table _store.posts add column if not exists reported_followers bigint;
alter table _store.posts add column if not exists via_id varchar;
alter table _store.post_sightings add column if not exists reported_followers bigint;
alter table _store.post_sightings add column if not exists via_id varchar;

-- No post is its own parent.
update _store.posts
set parent_kind = null, parent_id = null, parent_user_id = null, parent_handle = null
where parent_id = post_id;

update _store.post_sightings
set parent_kind = null, parent_id = null, parent_user_id = null, parent_handle = null
where parent_id = post_id;

-- The originals that precede the collection leave the default period.
alter table _store.extent add column if not exists history_at timestamptz;
alter table _store.extent add column if not exists collection_start_at timestamptz;

delete from _store.extent;

insert into _store.extent by name
with
filtered_mentions as (select * from _store.mentions),

-- with: collection
-- with: extent
migrated_extent as (select * from extent)

select * from migrated_extent;

alter table _store.loads add column if not exists has_removals boolean;

-- Format 1 gave one source to all the contents that a path has had. The rows that the latest
-- content did not rewrite become a source of their own, so that replacing that content keeps them.
create temp table earlier_contents as
with
stored_rows as (
    select source_id, load_id from _store.posts
    union
    select source_id, load_id from _store.follows
    union
    select post_sightings.source_id, posts.load_id
    from _store.post_sightings
    inner join _store.posts using (post_key)
    union
    select follow_sightings.source_id, follows.load_id
    from _store.follow_sightings
    inner join _store.follows using (followee_key, follower_key)
)

select
    sources.source_id,
    min(stored_rows.load_id) as first_load_id,
    sources.load_id as last_load_id,
    (select max(every.source_id) from _store.sources as every)
    + row_number() over (order by sources.source_id) as new_source_id
from _store.sources
inner join stored_rows on sources.source_id = stored_rows.source_id
where stored_rows.load_id < sources.load_id
group by sources.source_id, sources.load_id;

insert into _store.sources by name
select
    sources.* replace (
        earlier_contents.new_source_id as source_id,
        earlier_contents.first_load_id as load_id,
        '' as fingerprint,
        '' as rows_digest
    )
from _store.sources
inner join earlier_contents on sources.source_id = earlier_contents.source_id;

update _store.post_sightings
set source_id = earlier_contents.new_source_id
from earlier_contents, _store.posts
where
    post_sightings.source_id = earlier_contents.source_id
    and post_sightings.post_key = posts.post_key
    and posts.load_id < earlier_contents.last_load_id;

update _store.posts
set source_id = earlier_contents.new_source_id
from earlier_contents
where
    posts.source_id = earlier_contents.source_id
    and posts.load_id < earlier_contents.last_load_id;

update _store.follow_sightings
set source_id = earlier_contents.new_source_id
from earlier_contents, _store.follows
where
    follow_sightings.source_id = earlier_contents.source_id
    and follow_sightings.followee_key = follows.followee_key
    and follow_sightings.follower_key = follows.follower_key
    and follows.load_id < earlier_contents.last_load_id;

update _store.follows
set source_id = earlier_contents.new_source_id
from earlier_contents
where
    follows.source_id = earlier_contents.source_id
    and follows.load_id < earlier_contents.last_load_id;

drop table earlier_contents;

-- Format 1 did not record where a handle came from. It is credited to every source with a post by
-- that user, or else to the latest source.
create table if not exists _store.handles (
    source_id integer not null,
    user_id varchar not null,
    handle varchar not null,
    seen_at timestamptz not null
);

insert into _store.handles by name
with
authors as (
    select user_key, source_id from _store.posts
    union
    select user_key, source_id from _store.post_sightings
)

select
    coalesce(authors.source_id, (select max(sources.source_id) from _store.sources), 0)
        as source_id,
    users.user_id,
    users.handle,
    users.handle_at as seen_at
from _store.users
left join authors on users.user_key = authors.user_key
where users.handle is not null and users.handle_at is not null;
