-- One row per staged edge and direction, self-follows apart.
-- Outer joins keep DuckDB from taking the edges for the smaller side, and hashing them all.
with
keyed as not materialized (
    select
        followees.user_key as followee_key,
        followers.user_key as follower_key,
        staged_follows.followed_at,
        staged_follows.record_id,
        staged_follows.source_id,
        staged_follows.is_mutual
    from staged_follows
    left join _store.users as followers on staged_follows.follower = followers.user_id
    left join _store.users as followees on staged_follows.followee = followees.user_id
    where followers.user_key is distinct from followees.user_key
)

select followee_key, follower_key, followed_at, record_id, source_id from keyed
union all
select follower_key, followee_key, followed_at, record_id, source_id from keyed
where is_mutual
