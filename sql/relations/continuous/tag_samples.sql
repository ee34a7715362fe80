-- One row per tag posted in the period, with a key from $min_tag_key to $max_tag_key: its size, and
-- the sample of users on which it is fitted. The sample is halved until at most $max_adopters of
-- the tag's users are at risk in it.
-- Inferred edges add little to recorded reposts, at a high cost. So a tag does without them, and
-- needs no sample, if at least ten of its posts and a quarter of all are reposts.
-- depends: bounds, crawl, export_properties, filtered_mentions, parents, risk_users
-- materialize: table
with
-- 64 users to a word make far fewer groups than count(distinct) does.
words as (
    select
        filtered_mentions.tag_key,
        filtered_mentions.user_key >> 6 as word,
        bit_or(1::ubigint << (filtered_mentions.user_key & 63)::ubigint) as user_bits,
        bit_or(
            (filtered_mentions.posted_at between bounds.first_at and bounds.last_at)::ubigint
            << (filtered_mentions.user_key & 63)::ubigint
        ) as period_user_bits,
        count(*) as all_posts,
        count(
            case
                when filtered_mentions.posted_at between bounds.first_at and bounds.last_at then 1
            end
        ) as posts
    from filtered_mentions, bounds
    where filtered_mentions.tag_key between $min_tag_key and $max_tag_key
    group by all
),

risk_words as (
    select
        user_key >> 6 as word,
        bit_or(1::ubigint << (user_key & 63)::ubigint) as risk_bits
    from risk_users
    group by word
),

repost_counts as (
    select
        filtered_mentions.tag_key,
        count(*) as repost_count
    from filtered_mentions
    inner join parents on filtered_mentions.post_key = parents.post_key
    cross join bounds
    where
        filtered_mentions.tag_key between $min_tag_key and $max_tag_key
        and filtered_mentions.posted_at between bounds.first_at and bounds.last_at
        and parents.parent_kind = 'repost' and parents.source_key is distinct from parents.user_key
        and not (select export_properties.has_follows from export_properties)
    group by filtered_mentions.tag_key
),

sizes as (
    select
        words.tag_key,
        sum(bit_count(words.period_user_bits))::bigint as users,
        sum(words.posts)::bigint as posts,
        sum(words.all_posts)::bigint as all_posts,
        coalesce(sum(bit_count(words.user_bits & risk_words.risk_bits)), 0) as risk_poster_count,
        coalesce(sum(bit_count(words.period_user_bits & risk_words.risk_bits)), 0) as risk_count
    from words
    left join risk_words on words.word = risk_words.word
    group by words.tag_key
)

select
    sizes.tag_key,
    sizes.users,
    sizes.posts,
    coalesce(repost_counts.repost_count, 0) < greatest(10, sizes.posts / 4) as uses_graph,
    (1 << 30)
    >> ceil(log2(greatest(uses_graph::integer * sizes.risk_count / $max_adopters, 1)))::integer
        as draw_limit,
    -- The rows that it will hold in memory, for sizing batches. Few edges lead to another adopter.
    (
        sizes.all_posts
        * least(draw_limit / (1 << 30) * (1 + crawl.edge_count / greatest(crawl.user_count, 1)), 1)
        + uses_graph::integer * sizes.risk_poster_count * draw_limit / (1 << 30)
        * crawl.edge_count / 2 / greatest(crawl.user_count, 1)
    )::bigint as exposure_count,
    -- The users at risk who posted it at any time.
    sizes.risk_poster_count / greatest(crawl.user_count, 1) as population_share
from sizes
left join repost_counts on sizes.tag_key = repost_counts.tag_key
cross join crawl
where sizes.users > 0
