-- One row per tag whose adoptions the model attributes to followees.
-- depends: evidence
-- materialize: table
select tag_key from evidence
where verdict in ('spread', 'unclear') and has_order
