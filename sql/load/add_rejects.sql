-- Store the staged rejects in place of their sources' earlier ones, and drop those of the removed
-- sources.
-- Variables: added_source_ids, removed_source_ids.
delete from _store.rejects
where
    list_contains(getvariable('added_source_ids') || getvariable('removed_source_ids'), source_id);

insert into _store.rejects
select * from staged_rejects
where list_contains(getvariable('added_source_ids'), source_id)
order by source_id, line;
