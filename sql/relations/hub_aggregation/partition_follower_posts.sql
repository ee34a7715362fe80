-- The adoption_events of the users from $first_key to $last_key, keyed by follower.
-- depends: adoption_events
-- materialize: inline
select *, user_key as follower_key from adoption_events
where user_key between $first_key and $last_key
