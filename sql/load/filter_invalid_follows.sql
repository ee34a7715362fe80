-- Delete the staged rows that are not edges, keeping the deletions among them.
insert into staged_deletions
select
    'follows' as kind,
    case when reason = 'deletion' then record_id end as record_id,
    case when reason = 'account deletion' then coalesce(follower, followee) end as user_id
from staged_follows
where reason in ('deletion', 'account deletion');

delete from staged_follows
where reason is not null;
