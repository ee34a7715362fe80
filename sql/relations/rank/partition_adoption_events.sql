-- The adoption_events of the users with keys from $first_key to $last_key.
-- depends: adoption_events
-- materialize: inline, not materialized
select * from temp.main.adoption_events
where user_key between $first_key and $last_key
