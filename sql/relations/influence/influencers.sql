-- One row per member of one tag, averaged over the trials in which they were a member.
-- depends: all_user_scores, filtered_follows, follower_totals, period_mentions
-- materialize: inline
with
averaged as (
    select
        tag_key,
        user_key,
        avg(influence order by trial) as influence,
        stddev_samp(influence order by trial) as influence_sd,
        -- The trials overlap, so their tests cannot be combined. The middle one speaks for them.
        quantile_disc(p_value, 0.5) as p_value,
        quantile_disc(q_value, 0.5) as q_value,
        avg(significant::integer) >= 0.5 as significant,
        max(descendants) as descendants
    from all_user_scores
    group by tag_key, user_key
),

graph_members as (
    select averaged.user_key from averaged
    semi join filtered_follows on averaged.user_key = filtered_follows.follower_key
),

post_counts as (
    select
        user_key,
        count(*) as posts
    from period_mentions
    where tag_key in (select averaged.tag_key from averaged)
    group by user_key
)

select
    (row_number() over (order by averaged.influence desc, users.user_id asc))::integer as rank,
    users.user_id,
    users.handle,
    averaged.influence,
    coalesce(post_counts.posts, 0) as posts,
    coalesce(
        follower_totals.followers,
        case when graph_members.user_key is not null then 0 end
    ) as followers,
    averaged.influence_sd,
    averaged.p_value,
    averaged.q_value,
    averaged.significant,
    tags.tag,
    averaged.descendants
from averaged
inner join _store.users on averaged.user_key = users.user_key
inner join _store.tags on averaged.tag_key = tags.tag_key
left join post_counts on averaged.user_key = post_counts.user_key
left join follower_totals on averaged.user_key = follower_totals.user_key
left join graph_members on averaged.user_key = graph_members.user_key
order by rank
