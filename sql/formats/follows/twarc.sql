-- One row per account in a page, or per flattened account. Only the address that was asked says
-- whose list it is, and whether of followers or of accounts followed.
-- Format: twarc2 followers or following
-- Fields: __twarc.url data.username
-- Fields: __twarc.url username
with
pages as (
    select
        line,
        raw,
        fields(
            raw, { 'data': [{ 'id': 'varchar' }], 'id': 'varchar', '__twarc': { 'url': 'varchar' } }
        ) as page
    from source_rows
),

accounts as (
    select
        line,
        raw,
        regexp_extract(page.__twarc.url, '/users/(\d+)/(following|followers)', ['owner', 'list'])
            as asked,
        unnest(coalesce([account.id for account in page.data], [page.id])) as account_id
    from pages
)

select
    line,
    raw,
    case when asked.list != '' and account_id is null then 'other' end as event,
    case when asked.list = '' then 'it is not a list of followers or followees' end as fault,
    if(asked.list = 'following', asked.owner, account_id) as follower,
    if(asked.list = 'following', account_id, asked.owner) as followee
from accounts
