-- One row per tag and user who posted it or is the known source of a post with it: the adoptions
-- traced to them, and their descendants.
-- depends: attributed_adoptions, batch, posters
-- materialize: inline
with
credits as (
    select
        batch.tag_index,
        attributed_adoptions.user_key,
        attributed_adoptions.adoptions,
        attributed_adoptions.descendants
    from attributed_adoptions
    inner join batch on attributed_adoptions.tag_key = batch.tag_key
)

select
    tag_index,
    user_key,
    coalesce(credits.adoptions, 0) as influence,
    coalesce(credits.descendants, 0) as descendants
from posters
full join credits using (tag_index, user_key)
