-- One row: whether the stored posts, and the stored follows, hold anything of a deleted account.
-- The posts also count if a repost has the content of a deleted post.
-- Reads: deleted_users, pending_erasures.
select
    exists (select 1 from _store.posts semi join deleted_users using (user_key))
    or exists (select 1 from pending_erasures) as posts,
    exists(
        select 1 from _store.follows
        where
            follower_key in (select deleted_users.user_key from deleted_users)
            or followee_key in (select deleted_users.user_key from deleted_users)
    ) as follows
