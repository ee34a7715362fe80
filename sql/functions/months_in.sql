-- The calendar months in an interval; 0 for a fixed span such as 30 days.
create or replace macro aux_months_in(width) as
(12 * datepart('year', width) + datepart('month', width))::integer
