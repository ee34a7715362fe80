-- Free the copies of a source's rows.
drop table if exists temp.source_fields;
drop table if exists temp.json_document;
drop table if exists temp.json_rows;
