-- One row per tag, user who posted it, and recipient of theirs who did too and has a key from
-- $first_key to $last_key. Users with too few posts are included, because their links show which
-- are mutual.
-- depends: audience_links, posters
-- materialize: manual
with
source_followers as materialized (
    select
        posters.tag_index,
        posters.position,
        audience_links.follower_key
    from audience_links
    inner join posters on audience_links.followee_key = posters.user_key
    where audience_links.follower_key between $first_key and $last_key
)

select
    source_followers.tag_index,
    source_followers.position as source,
    posters.position as target
from source_followers
inner join posters
    on
        source_followers.tag_index = posters.tag_index
        and source_followers.follower_key = posters.user_key
