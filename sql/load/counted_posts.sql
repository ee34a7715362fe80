-- One row: what the source just staged holds, and a digest of it.
with
staged as (
    select * from staged_posts
    where source_id = getvariable('source_id')
),

source_reasons as (select reason from staged),

-- with: load/row_counts
contents as (
    select
        count(posted_at) as timed,
        count(coalesce(text, original_text)) filter (tags is null) as with_unlisted_text,
        count(tag_cell) as with_tag_cell,
        count(tags) as listing,
        count(original_at) as enclosing,
        0 as mutual,
        coalesce(sum(hash(*columns(* exclude (
            source_id, line, raw, reported_followers, original_followers, original_record_id, via_id
        )))), 0) as format_1_digest,
        coalesce(
            sum(hash(user_id, posted_at, reported_followers, original_followers, via_id)) filter (
                coalesce(reported_followers, original_followers) is not null or via_id is not null
            ),
            0
        ) as format_2_digest
    from staged
)

-- A source without the columns of format 2 keeps the digest that format 1 stored for it.
select
    * exclude (format_1_digest, format_2_digest),
    (format_1_digest + format_2_digest)::varchar as digest
from row_counts, contents
