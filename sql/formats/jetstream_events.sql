-- One row per Jetstream event, in the same shape from either of its envelopes.
-- The time is when the stream saw the event, since a record's own is whatever its client wrote.
with
parsed as (
    select
        line,
        raw,
        fields(
            coalesce(case when contains(raw, '"payload"') then try(raw ->> '$.payload') end, raw),
            {
                'did': 'varchar', 'time_us': 'varchar', 'time': 'varchar',
                'operation': 'varchar', 'collection': 'varchar', 'rkey': 'varchar',
                'record': 'varchar', 'handle': 'varchar', 'status': 'varchar',
                'commit': {
                    'operation': 'varchar', 'collection': 'varchar', 'rkey': 'varchar',
                    'record': 'varchar'
                },
                'identity': { 'handle': 'varchar' },
                'account': { 'status': 'varchar' }
            }
        ) as item
    from source_rows
)

select
    line,
    raw,
    item.did,
    coalesce(item.time_us, item.time) as seen_at,
    coalesce(item.commit.collection, item.collection) as collection,
    'at://' || item.did || '/' || collection || '/' || coalesce(item.commit.rkey, item.rkey) as uri,
    coalesce(item.commit.record, item.record) as record,
    coalesce(item.identity.handle, item.handle) as handle,
    case
        when coalesce(item.account.status, item.status) = 'deleted' then 'account deletion'
        when coalesce(item.commit.operation, item.operation) = 'delete' then 'deletion'
    end as notice
from parsed
