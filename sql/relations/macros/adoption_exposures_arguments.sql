-- One row: the arguments of the macro adoption_exposures. It has no FROM, because in a lateral call
-- a column could capture an argument.
-- materialize: inline
select
    hashtag(tag) as requested_tag,
    since::timestamptz as requested_since,
    until::timestamptz as requested_until
