-- One row per stored user whose account is deleted, according to a source of either kind.
select users.user_key
from _store.users
semi join _store.deletions on users.user_id = deletions.user_id
