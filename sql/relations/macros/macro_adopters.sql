-- sample_adopters for all users who posted the tag.
-- depends: tag_posters
-- materialize: inline
select *, first_tick as tick from tag_posters
