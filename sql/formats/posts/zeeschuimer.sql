-- One row per X post that Zeeschuimer captured; 4CAT's copy lacks the envelope `data`.
-- Any post may be wrapped in `tweet`, and the handle has moved between layouts.
-- Format: Zeeschuimer (X)
-- Fields: data.legacy.created_at
-- Fields: data.tweet.legacy.created_at
-- Fields: legacy.created_at legacy.id_str
with
captured as (
    select
        line,
        raw,
        try(coalesce(raw ->> '$.data.tweet', raw ->> '$.data', raw)) as post
    from source_rows
),

enclosing as (
    select
        *,
        try(post ->> '$.legacy.retweeted_status_result.result') as retweeted,
        try(post ->> '$.quoted_status_result.result') as quoted
    from captured
),

parsed as (
    select
        line,
        raw,
        [
            fields(
                coalesce(try(body ->> '$.tweet'), body),
                {
                    'rest_id': 'varchar',
                    'user': {
                        'id_str': 'varchar', 'screen_name': 'varchar', 'followers_count': 'varchar'
                    },
                    'core': {
                        'user_results': {
                            'result': {
                                'rest_id': 'varchar',
                                'legacy': {
                                    'screen_name': 'varchar', 'followers_count': 'varchar'
                                },
                                'relationship_counts': { 'followers': 'varchar' },
                                'core': { 'screen_name': 'varchar' }
                            }
                        }
                    },
                    'legacy': {
                        'id_str': 'varchar', 'user_id_str': 'varchar', 'created_at': 'varchar',
                        'full_text': 'varchar', 'lang': 'varchar',
                        'entities': { 'hashtags': [{ 'text': 'varchar' }] },
                        'in_reply_to_status_id_str': 'varchar',
                        'in_reply_to_user_id_str': 'varchar',
                        'in_reply_to_screen_name': 'varchar', 'quoted_status_id_str': 'varchar'
                    },
                    'note_tweet': {
                        'note_tweet_results': {
                            'result': {
                                'text': 'varchar',
                                'entity_set': { 'hashtags': [{ 'text': 'varchar' }] }
                            }
                        }
                    }
                }
            ) for body in [post, retweeted, quoted]
        ] as bodies
    from enclosing
),

tweets as (
    select
        line,
        raw,
        bodies[1].legacy as own,
        [
            {
                'id': coalesce(body.rest_id, body.legacy.id_str),
                'user_id': coalesce(
                    body.legacy.user_id_str, body.core.user_results.result.rest_id, body.user.id_str
                ),
                'handle': coalesce(
                    body.core.user_results.result.core.screen_name,
                    body.core.user_results.result.legacy.screen_name,
                    body.user.screen_name
                ),
                'followers_count': coalesce(
                    body.core.user_results.result.legacy.followers_count,
                    body.core.user_results.result.relationship_counts.followers,
                    body.user.followers_count
                ),
                'created_at': body.legacy.created_at,
                'text': coalesce(
                    body.note_tweet.note_tweet_results.result.text, unescaped(body.legacy.full_text)
                ),
                'hashtags': if(
                    body.note_tweet.note_tweet_results.result.text is null,
                    body.legacy.entities.hashtags,
                    body.note_tweet.note_tweet_results.result.entity_set.hashtags
                )
            } for body in bodies
        ] as posts
    from parsed
)

select
    line,
    raw,
    posts[1].id as post_id,
    posts[1].user_id as user_id,
    posts[1].handle as handle,
    posts[1].followers_count as followers_count,
    posts[1].created_at as posted_at,
    posts[1].text as text,
    own.lang,
    [hashtag.text for hashtag in posts[if(posts[2].text is null, 1, 2)].hashtags] as tags,
    posts[2].id as repost_id,
    posts[2].user_id as repost_user_id,
    posts[2].handle as repost_handle,
    posts[2].created_at as original_at,
    posts[2].text as original_text,
    posts[2].followers_count as original_followers_count,
    own.in_reply_to_status_id_str as reply_id,
    own.in_reply_to_user_id_str as reply_user_id,
    own.in_reply_to_screen_name as reply_handle,
    coalesce(own.quoted_status_id_str, posts[3].id) as quote_id,
    posts[3].user_id as quote_user_id,
    posts[3].handle as quote_handle
from tweets
