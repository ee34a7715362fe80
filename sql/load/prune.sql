-- Delete the users, tags and raw tags that nothing refers to any more.
delete from _store.users
where user_key in (
    with
    parents as (
        select parent_user_id from _store.posts
        where parent_handle is null
        union
        select parent_user_id from _store.post_sightings
    )

    select known.user_key from _store.users as known
    anti join parents on known.user_id = parents.parent_user_id
    anti join _store.posts on known.user_key = posts.user_key
    anti join _store.follows as outward on known.user_key = outward.follower_key
    anti join _store.follows as inward on known.user_key = inward.followee_key
);

delete from _store.tags
where tag_key not in (select mentions.tag_key from _store.mentions);

delete from _store.spellings
where stored_tag not in (select tags.tag from _store.tags);
