-- individual_exposures, each in the tag_index of its follower's group.
-- depends: rows_by_group
-- bind: rows_by_tag = individual_exposures
-- materialize: inline
select * from rows_by_group
