-- The adoption_events of the users from $first_key to $last_key, each in the tag_index of its
-- author's follower group.
-- depends: rows_by_group
-- bind: rows_by_tag = partition_follower_posts
-- materialize: table
select * exclude (follower_key) from rows_by_group
