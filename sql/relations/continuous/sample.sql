-- One row: this batch is fitted on the users whose draw is below draw_limit.
-- materialize: table
select $draw_limit::integer as draw_limit
