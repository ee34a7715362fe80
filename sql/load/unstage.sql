-- Drop the source just staged, which the store already holds as it is.
delete from staged_posts
where source_id = getvariable('source_id');

delete from staged_raw_tags
where source_id = getvariable('source_id');

delete from staged_handles
where source_id = getvariable('source_id');

delete from staged_follows
where source_id = getvariable('source_id');
