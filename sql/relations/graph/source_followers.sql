-- One row per tag, user in `source_users` and follower of theirs, as that tag sees the graph.
-- depends: edge_exceptions, edges, source_users
-- materialize: inline
select
    source_users.*,
    edges.follower_key,
    coalesce(edge_exceptions.followed_at, edges.followed_at) as followed_at
from edges
inner join source_users on edges.followee_key = source_users.user_key
left join edge_exceptions
    on
        source_users.tag_index = edge_exceptions.tag_index
        and edges.followee_key = edge_exceptions.followee_key
        and edges.follower_key = edge_exceptions.follower_key
-- As a WHERE, this would make the planner expect a fifth of the rows, and build on the wrong side.
anti join edge_exceptions as lost
    on
        source_users.tag_index = lost.tag_index
        and edges.followee_key = lost.followee_key
        and edges.follower_key = lost.follower_key
        and lost.followed_at is null
