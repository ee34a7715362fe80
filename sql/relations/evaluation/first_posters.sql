-- One row per tag and user who posted it, with the time of the first post.
-- depends: first_posts
-- materialize: inline
select tag_index, user_key, first_post_at from first_posts
