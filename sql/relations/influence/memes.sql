-- One row per tag whose scored users, averaged over the $trials trials, number at least $min_users.
-- depends: all_tag_scores
-- materialize: inline
with
averaged as (
    select
        tag_key,
        avg(score order by trial) as score,
        round(sum(users) / $trials)::bigint as users,
        avg(alpha order by trial) as alpha,
        avg(beta order by trial) as beta,
        stddev_samp(score order by trial) as score_sd,
        round(avg(significant_users))::bigint as significant_users,
        aux_step_label(to_microseconds(quantile_disc(window_us, 0.5))) as response_window
    from all_tag_scores
    group by tag_key
)

select
    (row_number() over (
        order by averaged.score desc, averaged.users desc, tags.tag asc
    ))::integer as rank,
    tags.tag,
    $method::varchar as method,
    averaged.* exclude (tag_key)
from averaged
inner join _store.tags on averaged.tag_key = tags.tag_key
where averaged.users >= $min_users
order by rank
