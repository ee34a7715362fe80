-- hash_join_transitions where hubs post. They add the same to the k of everyone in a follower
-- group, so they are added to the follower group's counts, and never joined to each follower.
-- depends: follower_groups, group_adoption_events, group_intervals, group_transitions, settings
-- materialize: inline
with
interval_ends as (
    select
        tag_index,
        unnest([start_t, end_t]) as t,
        unnest([1, -1]) as change
    from group_intervals
),

-- In each step, these come after the follower group's own changes and before its successes.
shifts as materialized (
    select
        tag_index,
        t,
        sum(change)::integer as change,
        sum(sum(change)) over (partition by tag_index order by t)::integer as hubs
    from interval_ends
    group by tag_index, t
    having sum(interval_ends.change) != 0
),

at_risk_changes (tag_index, k, t, users) as (
    select group_index, 0, 0, users from follower_groups
    union all
    select tag_index, 0, 0, -1 from group_adoption_events
    where success_t is null
    union all
    select tag_index, unnest([k, k - change]), t, unnest([users, -users]) from group_transitions
    where change != 0
    union all
    select
        group_transitions.tag_index,
        group_transitions.k,
        group_transitions.t + 1,
        -group_transitions.users
    from group_transitions, settings
    where group_transitions.change = 0 and not settings.counts_repeats
),

at_risk as materialized (
    select
        tag_index,
        k,
        t,
        sum(sum(users)) over (partition by tag_index, k order by t)::bigint as users
    from at_risk_changes
    where tag_index >= $tag_count
    group by tag_index, k, t
),

levels as (select distinct tag_index, k from at_risk),

shifted_levels as (
    select
        shifts.*,
        levels.k
    from shifts
    inner join levels on shifts.tag_index = levels.tag_index
),

total_transitions as (
    select group_transitions.* replace (group_transitions.k + coalesce(shifts.hubs, 0) as k)
    from group_transitions
    asof left join shifts
        on
            group_transitions.tag_index = shifts.tag_index
            and group_transitions.t - abs(group_transitions.change) >= shifts.t
    union all by name
    select
        shifted_levels.tag_index,
        shifted_levels.t,
        shifted_levels.k + shifted_levels.hubs as k,
        shifted_levels.change,
        at_risk.users
    from shifted_levels
    asof join at_risk using (tag_index, k, t)
    where at_risk.users != 0
)

select
    coalesce(follower_groups.tag_index, total_transitions.tag_index) as tag_index,
    total_transitions.t,
    total_transitions.k,
    total_transitions.change,
    sum(total_transitions.users)::bigint as users
from total_transitions
left join follower_groups on total_transitions.tag_index = follower_groups.group_index
group by all
