-- Stage the tags that the platform listed for each post.
insert into staged_raw_tags
select
    source_id,
    rowid as staged_row,
    unnest(tags) as raw_tag
from staged_posts
where source_id = getvariable('source_id')
