-- One row per line. A retweet is cut short, so its tags are those of the original that it encloses.
-- Format: Twitter API v1.1
-- Fields: id_str created_at user.id_str
-- Fields: id created_at user.id entities
-- Fields: id created_at user.id retweeted_status
-- Fields: delete.status
-- Fields: limit.track
with
parsed as (
    select
        line,
        raw,
        fields(
            raw,
            {
                'id_str': 'varchar', 'id': 'varchar', 'created_at': 'varchar', 'lang': 'varchar',
                'text': 'varchar', 'full_text': 'varchar',
                'user': {
                    'id_str': 'varchar', 'id': 'varchar', 'screen_name': 'varchar',
                    'followers_count': 'varchar'
                },
                'entities': { 'hashtags': [{ 'text': 'varchar' }] },
                'extended_tweet': {
                    'full_text': 'varchar', 'entities': { 'hashtags': [{ 'text': 'varchar' }] }
                },
                'retweeted_status': {
                    'id_str': 'varchar', 'id': 'varchar', 'created_at': 'varchar',
                    'text': 'varchar', 'full_text': 'varchar',
                    'user': {
                        'id_str': 'varchar', 'id': 'varchar', 'screen_name': 'varchar',
                        'followers_count': 'varchar'
                    },
                    'entities': { 'hashtags': [{ 'text': 'varchar' }] },
                    'extended_tweet': {
                        'full_text': 'varchar', 'entities': { 'hashtags': [{ 'text': 'varchar' }] }
                    }
                },
                'in_reply_to_status_id_str': 'varchar', 'in_reply_to_status_id': 'varchar',
                'in_reply_to_user_id_str': 'varchar', 'in_reply_to_user_id': 'varchar',
                'quoted_status_id_str': 'varchar',
                'quoted_status': { 'id_str': 'varchar', 'user': { 'id_str': 'varchar' } },
                'delete': { 'status': { 'id_str': 'varchar', 'id': 'varchar' } }
            }
        ) as tweet
    from source_rows
),

tweets as (
    select
        *,
        tweet.retweeted_status as original
    from parsed
)

select
    line,
    raw,
    case
        when tweet.user is not null then null
        when tweet.delete is not null then 'deletion'
        when
            tweet is not null and regexp_matches(
                raw, '^\s*\{\s*"(limit|scrub_geo|\w+_withheld|warning|disconnect|info|event)"'
            )
            then 'other'
    end as event,
    coalesce(
        tweet.id_str, tweet.delete.status.id_str, tweet.delete.status.id, read_post_id(tweet.id)
    ) as post_id,
    coalesce(tweet.user.id_str, tweet.user.id) as user_id,
    tweet.user.screen_name as handle,
    tweet.user.followers_count,
    tweet.created_at as posted_at,
    unescaped(coalesce(tweet.extended_tweet.full_text, tweet.full_text, tweet.text)) as text,
    tweet.lang,
    [
        hashtag.text for hashtag in case
            when original.extended_tweet is not null then original.extended_tweet.entities.hashtags
            when original is not null then original.entities.hashtags
            when tweet.extended_tweet is not null then tweet.extended_tweet.entities.hashtags
            else tweet.entities.hashtags
        end
    ] as tags,
    coalesce(original.id_str, original.id) as repost_id,
    coalesce(original.user.id_str, original.user.id) as repost_user_id,
    original.user.screen_name as repost_handle,
    original.created_at as original_at,
    unescaped(coalesce(original.extended_tweet.full_text, original.full_text, original.text))
        as original_text,
    original.user.followers_count as original_followers_count,
    coalesce(tweet.in_reply_to_status_id_str, tweet.in_reply_to_status_id) as reply_id,
    coalesce(tweet.in_reply_to_user_id_str, tweet.in_reply_to_user_id) as reply_user_id,
    coalesce(tweet.quoted_status_id_str, tweet.quoted_status.id_str) as quote_id,
    tweet.quoted_status.user.id_str as quote_user_id
from tweets
