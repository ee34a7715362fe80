-- One row: the requested settings, with the defaults filled in from the data.
-- `lookback_steps` is how many steps a post exposes followers for.
-- depends: bounds, extent, requested_settings
-- materialize: table
with
bounded as (
    select
        requested_settings.* replace (
            lower(trim(requested_settings.requested_model)) as requested_model
        ),
        bounds.*,
        extent.spacing
    from requested_settings, bounds, extent
),

stepped as (
    select
        *,
        case
            when requested_step is null then aux_usual_step(first_at, last_at, spacing)
            else coalesce(
                aux_step_width(requested_step),
                error(
                    'step must be a length of time such as ''6h'' or ''1d'', not ' || requested_step
                )
            )
        end as step_interval
    from bounded
),

numbered as (
    select
        *,
        aux_step_number(first_at, step_interval) - 1 as step_zero,
        aux_step_number(last_at, step_interval) - aux_step_number(first_at, step_interval) + 1
            as steps
    from stepped
)

select
    history_at,
    first_at,
    last_at,
    step_interval,
    step_zero,
    case
        when steps <= 1000000 then steps::integer
        else error(
            'A step of ' || aux_step_label(step_interval) || ' cuts the period into ' || steps
            || ' steps, and the limit is 1000000. Choose a longer step.'
        )
    end as last_t,
    case
        when coalesce(requested_model, '') not in ('ipsi', 'ipsi+', 'ipsi+s')
            then error(concat('model must be ipsi, ipsi+ or ipsi+s, not ', requested_model))
        when requested_model = 'ipsi' then 1000000000000000
        when requested_lookback::double >= 1 and requested_lookback::double % 1 = 0
            then requested_lookback::bigint
        else
            error(
                concat('lookback must be a whole number of steps from 1, not ', requested_lookback)
            )
    end as lookback_steps,
    requested_model = 'ipsi+s' as counts_repeats,
    not requested_paper as orders_causes
from numbered
