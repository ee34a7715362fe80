-- Delete the staged rows that are not posts, keeping the deletions and handles among them.
insert into staged_deletions
select
    'posts' as kind,
    case when reason = 'deletion' then coalesce(record_id, post_id) end as record_id,
    case when reason = 'account deletion' then user_id end as user_id
from staged_posts
where reason in ('deletion', 'account deletion');

insert into staged_handles
select source_id, user_id, handle, posted_at from staged_posts
where reason = 'other' and handle is not null;

delete from staged_posts
where reason is not null;
