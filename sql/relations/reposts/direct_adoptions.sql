-- The rows of recorded_adoptions that are credited to the parent's author.
-- depends: chain_sources, recorded_adoptions
-- materialize: view
select recorded_adoptions.* from recorded_adoptions
anti join chain_sources using (tag_index, user_key)
