-- One row per tweet. Line breaks are written as \n, which would glue an n to the next hashtag.
-- Format: twarc-csv
-- Fields: author_id referenced_tweets.retweeted.id
-- Fields: author_id conversation_id entities.hashtags
select
    *,
    cell.author_id as user_id,
    unescaped(replace(cell.text, '\n', chr(10))) as text,
    cell."referenced_tweets.retweeted.id" as repost_id,
    cell."referenced_tweets.replied_to.id" as reply_id,
    cell."referenced_tweets.quoted.id" as quote_id
from cells
