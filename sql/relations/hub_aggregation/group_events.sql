-- The trial_events of each follower group.
-- depends: group_adoption_events, group_intervals, trial_events
-- materialize: inline
with
-- A hub who posts after a user, in the same step, exposes the follower group but not yet that user.
too_late as materialized (
    select group_adoption_events.* from group_adoption_events
    inner join group_intervals
        on
            group_adoption_events.tag_index = group_intervals.tag_index
            and group_adoption_events.success_t = group_intervals.start_t
    where group_intervals.opened_at > group_adoption_events.last_cause_at
)

select * from trial_events
union all
select tag_index, user_key, success_t << 2 as event_key from too_late
union all
select tag_index, user_key, ((success_t + 1) << 2) | 2 as event_key from too_late
where success_t + 1 < exit_t
