-- One row per tweet, flattened as pandas does. Only some rows have the longer texts.
-- Format: a table of v1.1 tweets
-- Fields: text full_text
-- Fields: text extended_tweet.full_text
-- Fields: retweeted_status.id_str retweeted_status.text
-- Fields: retweeted_status.id_str retweeted_status.full_text
select
    *,
    coalesce(
        read_name(cell."extended_tweet.full_text"), read_name(cell.full_text), cell.text
    ) as text,
    read_name(cell."retweeted_status.created_at") as original_at,
    coalesce(
        read_name(cell."retweeted_status.extended_tweet.full_text"),
        read_name(cell."retweeted_status.full_text"),
        read_name(cell."retweeted_status.text")
    ) as original_text,
    cell."retweeted_status.user.followers_count" as original_followers_count
from cells
