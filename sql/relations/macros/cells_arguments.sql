-- One row: the arguments of the macro cells. It has no FROM, because in a lateral call a column
-- could capture an argument.
-- materialize: inline
select
    hashtag(tag) as requested_tag,
    step::varchar as requested_step,
    since::timestamptz as requested_since,
    until::timestamptz as requested_until,
    model as requested_model,
    lookback as requested_lookback,
    paper::boolean as requested_paper
