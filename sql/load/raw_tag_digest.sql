-- One row: a digest of the tags found in the source just staged.
select coalesce(sum(hash(raw_tag)), 0) as digest
from staged_raw_tags
where source_id = getvariable('source_id')
