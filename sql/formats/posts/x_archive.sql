-- One row per tweet. A retweet is only its shortened text, whose first mention is its author.
-- The end of a long post is in a file of its own, which knows the post only by its time.
-- Format: X archive
-- Fields: tweet.id_str tweet.created_at tweet.full_text
-- The linter takes the fields of a struct for the columns of a table.
-- noqa: disable=references.from
with
parsed as (
    select
        line,
        raw,
        fields(
            raw,
            {
                'tweet': {
                    'id_str': 'varchar', 'created_at': 'varchar', 'deleted_at': 'varchar',
                    'full_text': 'varchar', 'lang': 'varchar',
                    'entities': {
                        'hashtags': [{ 'text': 'varchar' }],
                        'user_mentions': [{ 'id_str': 'varchar' }]
                    },
                    'in_reply_to_status_id_str': 'varchar', 'in_reply_to_user_id_str': 'varchar',
                    'in_reply_to_screen_name': 'varchar'
                }
            }
        ).tweet as tweet
    from source_rows
)

select
    parsed.line,
    parsed.raw,
    case when tweet.deleted_at is not null then 'deletion' end as event,
    tweet.id_str as post_id,
    archive_owner.owner_id as user_id,
    archive_owner.owner_handle as handle,
    tweet.created_at as posted_at,
    coalesce(long_posts.long_text, unescaped(tweet.full_text)) as text,
    tweet.lang,
    case
        when long_posts.long_text is null then [hashtag.text for hashtag in tweet.entities.hashtags]
    end as tags,
    case
        when starts_with(tweet.full_text, 'RT @')
            then nullif(tweet.entities.user_mentions[1].id_str, '-1')
    end as repost_user_id,
    tweet.in_reply_to_status_id_str as reply_id,
    tweet.in_reply_to_user_id_str as reply_user_id,
    tweet.in_reply_to_screen_name as reply_handle
from parsed
cross join archive_owner
left join long_posts
    on
        from_twitter(tweet.created_at) = try_cast(long_posts.written_at[:19] as timestamptz)
        and tweet.full_text[:20] = long_posts.long_text[:20]
