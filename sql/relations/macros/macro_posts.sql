-- sample_posts for all users, without follower counts.
-- depends: tag_ticks
-- materialize: inline
select *, 0 as one_way_count, 0 as mutual_count, 0 as follower_count from tag_ticks
