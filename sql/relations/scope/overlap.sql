-- One row: the users who both posted a tag and are in the graph, as a share of the smaller group.
-- depends: degrees, filtered_mentions
-- materialize: inline
with
poster_words as (
    select
        user_key >> 6 as word,
        bit_or(1::ubigint << (user_key & 63)::ubigint) as users
    from filtered_mentions
    group by word
),

in_both as (
    select count(*) as users
    from degrees
    inner join poster_words on degrees.user_key >> 6 = poster_words.word
    where (poster_words.users >> (degrees.user_key & 63)::ubigint) & 1 = 1
),

posters as (select coalesce(sum(bit_count(users)), 0) as users from poster_words)

select in_both.users / greatest(least(posters.users, (select count(*) from degrees)), 1) as share
from in_both, posters
