-- One row per keyed post, in the shape in which it is stored.
-- Reads: keyed_posts.
select
    keyed_posts.*,
    staged_posts.source_id,
    staged_posts.post_id,
    staged_posts.record_id,
    staged_posts.text,
    staged_posts.lang,
    staged_posts.parent_kind,
    staged_posts.parent_id,
    staged_posts.parent_user_id,
    case when staged_posts.parent_user_id is null then staged_posts.parent_handle end
        as parent_handle,
    staged_posts.kept,
    staged_posts.reported_followers,
    staged_posts.via_id
from staged_posts
inner join keyed_posts on staged_posts.rowid = keyed_posts.staged_row
