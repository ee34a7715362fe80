-- Delete the handles and stored results of deleted accounts, and the rejected rows that name a
-- deleted account or record.
delete from _store.handles
where user_id in (select deletions.user_id from _store.deletions);

delete from main.influencer_results
where user_id in (select deletions.user_id from _store.deletions);

delete from _store.rejects
where rowid in (
    with
    tokens as (
        select
            rejects.rowid as reject_row,
            unnest(list_distinct(regexp_extract_all(rejects.raw, 'did:\w+:[\w.%-]+|[\w-]+')))
                as token
        from _store.rejects
    ),

    -- A raw Bluesky event has the author's id and the last segment of a post id apart.
    identifiers as (
        select
            coalesce(user_id, split_part(record_id, '/', -1)) as token,
            if(starts_with(record_id, 'at://'), split_part(record_id, '/', 3), null) as author_id
        from _store.deletions
    )

    select tokens.reject_row
    from tokens
    inner join identifiers on tokens.token = identifiers.token
    left join tokens as authors
        on tokens.reject_row = authors.reject_row and identifiers.author_id = authors.token
    where identifiers.author_id is null or authors.token is not null
);
