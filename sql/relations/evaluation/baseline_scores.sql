-- One row per tag of this batch: its score by each baseline.
-- depends: batch, cm, mastodon, nv, tag_sizes
-- materialize: inline
with
named as (
    select
        batch.tag_index,
        tags.tag,
        tag_sizes.users
    from batch
    inner join _store.tags on batch.tag_key = tags.tag_key
    inner join tag_sizes on batch.tag_key = tag_sizes.tag_key
)

select
    named.tag,
    named.users as count,
    mastodon.mastodon,
    cm.cm,
    nv.nv,
    nv.nv_epsilon
from named
left join mastodon on named.tag_index = mastodon.tag_index
left join cm on named.tag_index = cm.tag_index
left join nv on named.tag_index = nv.tag_index
