-- One row per tweet. Older versions call the text `content`.
-- Format: snscrape
-- Fields: id date user.id rawContent
-- Fields: id date user.id content _type
-- Fields: id date user.id renderedContent
with
parsed as (
    select
        line,
        raw,
        fields(
            raw,
            {
                'id': 'varchar', 'date': 'varchar', 'rawContent': 'varchar', 'content': 'varchar',
                'lang': 'varchar', 'hashtags': ['varchar'],
                'user': { 'id': 'varchar', 'username': 'varchar', 'followersCount': 'varchar' },
                'retweetedTweet': {
                    'id': 'varchar', 'date': 'varchar', 'rawContent': 'varchar',
                    'content': 'varchar', 'hashtags': ['varchar'],
                    'user': { 'id': 'varchar', 'username': 'varchar', 'followersCount': 'varchar' }
                },
                'inReplyToTweetId': 'varchar',
                'inReplyToUser': { 'id': 'varchar', 'username': 'varchar' },
                'quotedTweet': {
                    'id': 'varchar', 'user': { 'id': 'varchar', 'username': 'varchar' }
                }
            }
        ) as tweet
    from source_rows
)

select
    line,
    raw,
    read_post_id(tweet.id) as post_id,
    tweet.user.id as user_id,
    tweet.user.username as handle,
    tweet.user.followerscount as followers_count,
    tweet.date as posted_at,
    unescaped(coalesce(tweet.rawcontent, tweet.content)) as text,
    tweet.lang,
    if(tweet.retweetedtweet is null, tweet.hashtags, tweet.retweetedtweet.hashtags) as tags,
    tweet.retweetedtweet.id as repost_id,
    tweet.retweetedtweet.user.id as repost_user_id,
    tweet.retweetedtweet.user.username as repost_handle,
    tweet.retweetedtweet.date as original_at,
    unescaped(coalesce(tweet.retweetedtweet.rawcontent, tweet.retweetedtweet.content))
        as original_text,
    tweet.retweetedtweet.user.followerscount as original_followers_count,
    tweet.inreplytotweetid as reply_id,
    tweet.inreplytouser.id as reply_user_id,
    tweet.inreplytouser.username as reply_handle,
    tweet.quotedtweet.id as quote_id,
    tweet.quotedtweet.user.id as quote_user_id,
    tweet.quotedtweet.user.username as quote_handle
from parsed
