-- Two rows: how often information went along a one-way edge and how often against it, going by
-- reposts, and by first uses of a tag in quick succession. Those are counted only within a step, as
-- over longer gaps the more active user comes first, whoever follows whom.
with
sampling as (select count(*) // $edges + 1 as one_in from _store.follows),

one_way as (
    select
        follows.follower_key,
        follows.followee_key
    from _store.follows
    anti join _store.follows as returned
        on
            follows.follower_key = returned.followee_key
            and follows.followee_key = returned.follower_key
    where hash(follows.follower_key, follows.followee_key) % (select one_in from sampling) = 0
),

filtered_posts as (select * from _store.posts),

filtered_users as (select * from _store.users),

-- with: parents
reposters as (
    select distinct user_key, source_key from parents
    where parent_kind = 'repost'
),

adoptions as (
    select
        tag_key,
        user_key,
        min(epoch(posted_at)) as adopted_at
    from _store.mentions
    group by tag_key, user_key
),

gaps as (
    select followers.adopted_at - followees.adopted_at as gap
    from one_way
    inner join adoptions as followers on one_way.follower_key = followers.user_key
    inner join adoptions as followees
        on one_way.followee_key = followees.user_key and followers.tag_key = followees.tag_key
    where
        abs(followers.adopted_at - followees.adopted_at) <= (
            select greatest(epoch(last_at - first_at) / 100, epoch(spacing)) from _store.extent
        )
)

select
    'reposts' as evidence,
    count(along.user_key) as along,
    count(against.user_key) as against
from one_way
left join reposters as along
    on one_way.follower_key = along.user_key and one_way.followee_key = along.source_key
left join reposters as against
    on one_way.followee_key = against.user_key and one_way.follower_key = against.source_key
union all
select
    'quick adoptions' as evidence,
    count(*) filter (gap > 0) as along,
    count(*) filter (gap < 0) as against
from gaps
order by evidence desc
