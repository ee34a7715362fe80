-- The rows of filtered_posts up to the end of the period.
-- depends: bounds, filtered_posts
-- materialize: inline, not materialized
select * from temp.main.filtered_posts
where posted_at <= (select bounds.last_at from bounds)
