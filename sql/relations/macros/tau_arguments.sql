-- One row: the arguments of the macro tau. It has no FROM, because in a lateral call a column could
-- capture an argument.
-- materialize: inline
select
    hashtag(tag) as requested_tag,
    step::varchar as requested_step,
    since::timestamptz as requested_since,
    until::timestamptz as requested_until,
    'ipsi' as requested_model,
    null as requested_lookback,
    false as requested_paper
