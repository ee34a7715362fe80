-- One row per tweet, or per line that has none. A line is a page of tweets, one tweet from the
-- stream, or a flattened tweet. The tweets and users referred to are in the page's `includes`, or
-- merged into a flattened tweet.
-- Format: Twitter API v2
-- Fields: data.id data.text data.author_id
-- Fields: data.delete.tweet
-- Fields: id author_id created_at edit_history_tweet_ids
-- Fields: id author_id created_at referenced_tweets
-- Fields: id author_id created_at entities.hashtags.tag
-- Fields: id author_id created_at __twarc
with
pages as (
    select
        line,
        raw,
        fields(
            raw,
            {
                'includes': {
                    'users': [{
                        'id': 'varchar', 'username': 'varchar',
                        'public_metrics': { 'followers_count': 'varchar' }
                    }],
                    'tweets': [{ 'id': 'varchar' }]
                },
                'meta': 'varchar', 'errors': 'varchar', 'id': 'varchar'
            }
        ) as page
    from source_rows
),

records as (
    select
        line,
        page,
        try(json_extract_string(raw, '$.includes.tweets[*]')) as included,
        [tweet.id for tweet in page.includes.tweets] as included_ids,
        [account.id for account in page.includes.users] as user_ids,
        unnest(
            case try(json_type(raw, '$.data'))
                when 'ARRAY' then json_extract_string(raw, '$.data[*]')
                when 'OBJECT' then [raw ->> '$.data']
                else [raw]
            end
        ) as record
    from pages
),

referring as (
    select
        *,
        try(json_extract_string(record, '$.referenced_tweets[*]')) as merged,
        try(json_extract_string(record, '$.referenced_tweets[*].type')) as kinds,
        coalesce(
            list_position(kinds, 'retweeted'),
            list_position(kinds, 'replied_to'),
            list_position(kinds, 'quoted')
        ) as position,
        try(merged[position] ->> '$.id') as parent_id
    from records
),

parsed as (
    select
        *,
        kinds[position] as kind,
        [
            fields(
                body,
                {
                    'id': 'varchar', 'author_id': 'varchar', 'created_at': 'varchar',
                    'text': 'varchar', 'lang': 'varchar', 'in_reply_to_user_id': 'varchar',
                    'author': {
                        'id': 'varchar', 'username': 'varchar',
                        'public_metrics': { 'followers_count': 'varchar' }
                    },
                    'entities': { 'hashtags': [{ 'tag': 'varchar' }] },
                    'note_tweet': {
                        'text': 'varchar', 'entities': { 'hashtags': [{ 'tag': 'varchar' }] }
                    },
                    'delete': { 'tweet': { 'id': 'varchar' } }
                }
            ) for body in [
                record, coalesce(included[list_position(included_ids, parent_id)], merged[position])
            ]
        ] as both_tweets
    from referring
),

tweets as (
    select
        *,
        both_tweets[1] as tweet,
        both_tweets[2] as parent,
        page.includes.users[list_position(user_ids, both_tweets[1].author_id)] as included_author,
        both_tweets[if(kind = 'retweeted' and both_tweets[2].text is not null, 2, 1)] as tagged
    from parsed
)

select
    line,
    record as raw,
    case
        when tweet.delete is not null then 'deletion'
        when tweet.id is null and coalesce(page.meta, page.errors) is not null then 'other'
    end as event,
    coalesce(tweet.id, tweet.delete.tweet.id) as post_id,
    coalesce(tweet.author_id, tweet.author.id) as user_id,
    coalesce(tweet.author.username, included_author.username) as handle,
    coalesce(
        tweet.author.public_metrics.followers_count, included_author.public_metrics.followers_count
    ) as followers_count,
    tweet.created_at as posted_at,
    unescaped(coalesce(tweet.note_tweet.text, tweet.text)) as text,
    tweet.lang,
    -- Without its original, a retweet lists even the tag that its text cuts in half.
    case
        when kind is distinct from 'retweeted' or parent.text is not null
            then [
                hashtag.tag for hashtag in if(
                    tagged.note_tweet is null, tagged.entities, tagged.note_tweet.entities
                ).hashtags
            ]
    end as tags,
    case kind
        when 'retweeted' then 'repost'
        when 'replied_to' then 'reply'
        when 'quoted' then 'quote'
    end as parent_kind,
    parent_id as repost_id,
    coalesce(parent.author_id, if(kind = 'replied_to', tweet.in_reply_to_user_id, null))
        as repost_user_id,
    coalesce(
        parent.author.username,
        page.includes.users[list_position(user_ids, repost_user_id)].username
    ) as repost_handle,
    tweet.in_reply_to_user_id as reply_user_id,
    if(kind = 'retweeted', parent.created_at, null) as original_at,
    if(kind = 'retweeted', unescaped(coalesce(parent.note_tweet.text, parent.text)), null)
        as original_text,
    coalesce(
        parent.author.public_metrics.followers_count,
        page.includes.users[list_position(user_ids, repost_user_id)].public_metrics.followers_count
    ) as original_followers_count
from tweets
