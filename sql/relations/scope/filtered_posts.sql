-- The posts that pass the filters of the run.
-- depends: excluded_posts, excluded_users, stored_posts
-- bind: stored_posts = schema/stored_posts
-- materialize: view
select stored_posts.*
from stored_posts
anti join excluded_posts on stored_posts.post_key = excluded_posts.post_key
anti join excluded_users on stored_posts.user_key = excluded_users.user_key
