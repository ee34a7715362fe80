-- edge_exceptions, or no rows if $edge_limit is 0 and the batch does without the graph.
-- depends: edge_exceptions
-- inline: edge_exceptions
-- materialize: table
select * from edge_exceptions
where $edge_limit > 0
