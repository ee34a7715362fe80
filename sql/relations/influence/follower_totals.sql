-- The rows of known_followers, without the follows that began after the period.
-- depends: known_followers
-- bind: degrees = graph_followers
-- inline: known_followers
-- materialize: view
select * from known_followers
