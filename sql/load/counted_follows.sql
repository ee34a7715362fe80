-- One row: what the source just staged holds, and a digest of it.
with
staged as (
    select * from staged_follows
    where source_id = getvariable('source_id')
),

source_reasons as (select reason from staged),

-- with: load/row_counts
contents as (
    select
        count(followed_at) as timed,
        count(*) filter (is_mutual and reason is null) as mutual,
        coalesce(sum(hash(*columns(* exclude (source_id, line, raw)))), 0)::varchar as digest
    from staged
)

select * from row_counts, contents
