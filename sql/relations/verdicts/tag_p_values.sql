-- One row per ranked tag: its p-value. All tags form one family of tests.
-- depends: tag_tests
-- materialize: inline
select tag_key, p_value, 1 as family from tag_tests
