-- The edges that began during the period.
-- depends: aged_edges
-- materialize: inline
select * from aged_edges
where not held_throughout
