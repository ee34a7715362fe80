-- The users that exclude_users does not exclude.
-- depends: excluded_users
-- materialize: view
select users.*
from _store.users
anti join excluded_users on users.user_key = excluded_users.user_key
