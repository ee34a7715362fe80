-- The follows between users that exclude_users does not exclude.
-- depends: excluded_users
-- materialize: view
select follows.*
from _store.follows
anti join excluded_users as excluded_followees on follows.followee_key = excluded_followees.user_key
anti join excluded_users as excluded_followers on follows.follower_key = excluded_followers.user_key
