-- The public views, apart from `posts`, whose columns depend on what was loaded.

-- One row per tag in a post.
create or replace view mentions as
select
    users.user_id,
    tags.tag,
    mentions.posted_at,
    mentions.post_key
from _store.mentions
inner join _store.users on mentions.user_key = users.user_key
inner join _store.tags on mentions.tag_key = tags.tag_key;

-- One row per edge. Posts flow from followee to follower.
create or replace view follows as
select
    followers.user_id as follower,
    followees.user_id as followee,
    follows.followed_at as since
from _store.follows
inner join _store.users as followers on follows.follower_key = followers.user_key
inner join _store.users as followees on follows.followee_key = followees.user_key;

-- One row per user who posted or is in the graph.
create or replace view users as
with
edges as (select * from _store.follows),

-- with: schema/stored_posts
filtered_posts as (select * from stored_posts),

-- with: reported_followers
-- with: degrees
post_counts as (
    select
        user_key,
        count(*) as posts
    from _store.posts
    group by user_key
)

select
    users.user_id,
    users.handle,
    coalesce(post_counts.posts, 0) as posts,
    coalesce(degrees.followers, 0) as followers,
    coalesce(degrees.followees, 0) as followees,
    reported_followers.reported_followers
from _store.users
left join post_counts on users.user_key = post_counts.user_key
left join degrees on users.user_key = degrees.user_key
left join reported_followers on users.user_key = reported_followers.user_key;

-- One row per tag.
create or replace view tags as
select
    tags.tag,
    count(distinct mentions.user_key) as users,
    count(*) as posts,
    min(mentions.posted_at) as first_at,
    max(mentions.posted_at) as last_at
from _store.tags
inner join _store.mentions on tags.tag_key = mentions.tag_key
group by tags.tag;

-- One row per input row that was set aside.
create or replace view rejects as
select
    file,
    line,
    reason,
    raw
from _store.rejects;

-- One row per load that changed something.
create or replace view loads as
select
    load_id,
    kind,
    sources,
    options,
    loaded_at
from _store.loads;

-- One row per file or table whose rows are held.
create or replace view sources as
select
    source_id as number,
    kind,
    name,
    format,
    options,
    load_id
from _store.sources;
