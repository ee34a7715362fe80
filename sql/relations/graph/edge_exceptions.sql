-- One row per tag and inferred edge whose first evidence is a post with that tag. For that tag the
-- edge dates from the first interaction without it; with none, followed_at is null and there is no
-- edge. If a tag's own reposts made edges, they would explain themselves.
-- depends: interactions, tag_posts
-- materialize: table
with
tagged as (
    select
        tag_posts.tag_index,
        interactions.followee_key,
        interactions.follower_key,
        interactions.posted_at,
        count(*) as posts
    from interactions
    inner join tag_posts on interactions.post_key = tag_posts.post_key
    group by all
),

instants as (
    select
        followee_key,
        follower_key,
        posted_at,
        count(*) as posts,
        lead(posted_at) over pair_in_time as next_at,
        row_number() over pair_in_time as position
    from interactions
    semi join tagged using (followee_key, follower_key)
    group by followee_key, follower_key, posted_at
    window pair_in_time as (partition by followee_key, follower_key order by posted_at)
),

-- The instants at which every interaction of the pair had the tag.
lost as (
    select
        tagged.tag_index,
        instants.*,
        row_number() over (
            partition by tagged.tag_index, tagged.followee_key, tagged.follower_key
            order by tagged.posted_at
        ) as lost_position
    from tagged
    inner join instants using (followee_key, follower_key, posted_at, posts)
)

select
    tag_index,
    followee_key,
    follower_key,
    -- The instant after the unbroken run of lost ones at the start.
    case when count(next_at) = count(*) then max(next_at) end as followed_at
from lost
where position = lost_position
group by tag_index, followee_key, follower_key
