-- One row per tag of this batch and author in direct_adoptions: the adoptions that name them. A
-- post of an unknown author counts as an account of its own, with a negative key.
-- depends: batch, direct_adoptions
-- materialize: manual
select
    batch.tag_key,
    coalesce(direct_adoptions.source_key, -1 - (direct_adoptions.parent_hash >> 34)::integer)
        as source_key,
    sum(direct_adoptions.weight) as adoption_count
from direct_adoptions
inner join batch on direct_adoptions.tag_index = batch.tag_index
where direct_adoptions.source_key is not null or direct_adoptions.parent_hash != hash(null::varchar)
group by all
