-- A tag as typed, without its hash sign or the space around it.
create or replace macro aux_bare_tag(typed) as
regexp_replace(typed::varchar, '^[\s\pZ#＃]+|[\s\pZ]+$', '', 'g')
