-- Store the posts seen once, among the staged rows from $first to $last.
-- Reads: new_posts. Variable: load_id.
insert into _store.posts by name
select
    * exclude (staged_row),
    getvariable('load_id') as load_id
from new_posts
where staged_row between $first and $last
