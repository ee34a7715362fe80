-- One row per user who posted one tag by the period's end or passed it on. `traced` is the
-- adoptions that they are expected to have caused, `known` those for which the data names them.
-- depends: credits, known_followers, posting_steps
-- materialize: table
with
debuts as (
    select * from posting_steps
    where is_first
)

select
    users.user_key,
    users.user_id,
    users.handle,
    debuts.first_post_at,
    known_followers.followers,
    coalesce(credits.adoptions, 0) as traced,
    coalesce(credits.known, 0) as known
from debuts
full join credits on debuts.user_key = credits.user_key
inner join _store.users on coalesce(debuts.user_key, credits.user_key) = users.user_key
left join known_followers on users.user_key = known_followers.user_key
