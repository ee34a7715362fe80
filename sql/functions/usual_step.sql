-- The finest usual step that gives at most 500 steps and is no finer than the timestamps.
-- Period numbers are one step each. Stamps a few days apart get days; only weekly ones get weeks.
create or replace macro aux_usual_step(first_instant, last_instant, usual_gap) as
coalesce(
    (
        select max(interval '1 day') from _store.format
        where counts_periods
    ),
    list_filter(
        [
            interval '1 minute', interval '10 minutes', interval '1 hour', interval '6 hours',
            interval '1 day', interval '7 days'
        ],
        lambda candidate: (
            aux_step_number(last_instant, candidate)
            - aux_step_number(first_instant, candidate) < 500
        )
        and case
            when candidate = interval '1 day' then usual_gap < interval '6 days 12 hours'
            when candidate = interval '7 days' then usual_gap < interval '27 days'
            else usual_gap <= candidate
        end
    )[1],
    case when first_instant is not null then interval '1 month' end
)
