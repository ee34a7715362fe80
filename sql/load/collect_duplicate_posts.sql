-- Move each keyed post that has another source record, staged or restaged, to duplicate_posts.
-- Reads: keyed_posts, new_posts, staged_mentions.
create temp table duplicate_rows as
with
source_records as (
    select user_key, digest from keyed_posts
    union all
    select user_key, digest from duplicate_posts
),

duplicates as (
    select user_key, digest from source_records
    group by user_key, digest
    having count(*) > 1
)

select keyed_posts.staged_row
from keyed_posts
semi join duplicates using (user_key, digest);

insert into duplicate_posts by name
with
direct_tags as (
    select
        staged_mentions.staged_row,
        list_sort(list(staged_mentions.tag_key)) as tag_keys
    from staged_mentions
    semi join duplicate_rows on staged_mentions.staged_row = duplicate_rows.staged_row
    group by staged_mentions.staged_row
)

select
    new_posts.* exclude (staged_row),
    direct_tags.tag_keys
from new_posts
semi join duplicate_rows on new_posts.staged_row = duplicate_rows.staged_row
left join direct_tags on new_posts.staged_row = direct_tags.staged_row;

delete from keyed_posts
where staged_row in (select duplicate_rows.staged_row from duplicate_rows);
