-- The mentions that pass the filters of the run.
-- depends: excluded_posts, excluded_users
-- materialize: view
select mentions.*
from _store.mentions
anti join excluded_posts on mentions.post_key = excluded_posts.post_key
anti join excluded_users on mentions.user_key = excluded_users.user_key
