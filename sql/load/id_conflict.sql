-- At most one row: an id that names two different posts, as row numbers from two files would.
-- The same post may come with times some hours apart, from exports in different zones. An address
-- is no row number, and a stream may deliver its post again at any time.
-- Reads: duplicate_posts.
select post_id
from _store.posts
where post_id is not null
group by post_id
having count(*) > 1
union all
select post_id
from duplicate_posts
where not contains(post_id, '://')
group by post_id
having max(posted_at) - min(posted_at) >= interval '24 hours'
order by post_id
limit 1
