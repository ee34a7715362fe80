-- Stage the originals that the source holds only inside their reposts, which carry their tags.
insert into staged_posts by name
with
staged as not materialized (
    select * from staged_posts
    where source_id = getvariable('source_id')
),

enclosing as (
    select
        min(reposts.rowid) as staged_row,
        max(reposts.original_followers) as original_followers
    from staged_posts as reposts
    anti join staged on reposts.parent_id = staged.post_id
    where
        reposts.source_id = getvariable('source_id') and reposts.original_at is not null
        and reposts.parent_id is not null and reposts.parent_user_id is not null
    group by reposts.parent_id
),

originals as (
    select
        source_id,
        parent_user_id as user_id,
        coalesce(from_twitter(original_at), try_cast(original_at as timestamptz)) as posted_at,
        parent_id as post_id,
        original_record_id as record_id,
        parent_handle as handle,
        read_text(original_text) as text,
        tag_cell,
        tags,
        lang,
        enclosing.original_followers as reported_followers
    from staged_posts
    inner join enclosing on staged_posts.rowid = enclosing.staged_row
)

select * from originals
where is_plausible(posted_at)
order by post_id
