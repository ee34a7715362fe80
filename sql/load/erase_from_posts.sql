-- Erase what other posts hold of deleted posts and accounts. The posts themselves stay.
-- Reads: pending_erasures.
create temp table erasures as
select * from pending_erasures;

update _store.posts
set
    text = if(erasures.erases_content, null, posts.text),
    kept = if(erasures.erases_content, erase_text_entries(posts.kept), posts.kept),
    parent_id = if(erasures.erases_parent, null, posts.parent_id),
    parent_user_id = if(erasures.erases_parent, null, posts.parent_user_id),
    parent_handle = if(erasures.erases_parent, null, posts.parent_handle),
    via_id = if(erasures.erases_via, null, posts.via_id)
from erasures
where posts.post_key = erasures.post_key;

update _store.post_sightings as records
set
    text = if(erasures.erases_content, null, records.text),
    kept = if(erasures.erases_content, erase_text_entries(records.kept), records.kept),
    parent_id = if(erasures.erases_parent, null, records.parent_id),
    parent_user_id = if(erasures.erases_parent, null, records.parent_user_id),
    parent_handle = if(erasures.erases_parent, null, records.parent_handle),
    via_id = if(erasures.erases_via, null, records.via_id)
from erasures
where records.post_key = erasures.post_key;
