-- One row per user at risk or with a mention: their activity stratum for a tag that they never
-- posted and for one that they did, and the largest draw_limit among their tags in fitted_tags.
-- depends: bounds, filtered_mentions, fitted_tags, risk_users
-- materialize: table
with
-- 64 tags to a word make far fewer groups than count(distinct) does.
words as (
    select
        filtered_mentions.user_key,
        bit_or(1::ubigint << (filtered_mentions.tag_key & 63)::ubigint) as tag_bits,
        max(fitted_tags.draw_limit) as draw_limit
    from filtered_mentions
    left join fitted_tags
        on filtered_mentions.tag_key = fitted_tags.tag_key and fitted_tags.uses_graph
    cross join bounds
    where filtered_mentions.posted_at between bounds.history_at and bounds.last_at
    group by filtered_mentions.user_key, filtered_mentions.tag_key >> 6
),

user_rows as (
    select user_key, bit_count(tag_bits) as tag_count, draw_limit from words
    union all by name
    select user_key, followers, followees from risk_users
),

totals as (
    select
        user_key,
        coalesce(sum(tag_count::integer), 0)::integer as tag_count,
        max(draw_limit) as draw_limit,
        max(followees) as followee_count
    from user_rows
    group by user_key
)

select
    user_key,
    draw_user(user_key) as draw,
    draw_limit,
    followee_count is not null as is_at_risk,
    tag_count > 0 as has_mention,
    coalesce(followee_count, 0)::integer as followee_count,
    get_stratum(tag_count, coalesce(followee_count, 0)) as stratum,
    get_stratum(greatest(tag_count - 1, 0), coalesce(followee_count, 0)) as poster_stratum
from totals
