-- One row per edge: the follows, or else those inferred from interactions.
-- depends: inferred_edges
-- materialize: inline
with
loaded_edges as (select followee_key, follower_key, followed_at from _store.follows)

select * from loaded_edges
union all
select * from inferred_edges
