-- Store the deletion events that are not stored yet.
insert into _store.deletions
select * from staged_deletions
except
select * from _store.deletions
