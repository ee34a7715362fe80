-- One row: the period, from first_at to last_at, both included. Posts from history_at on set its
-- starting state.
-- depends: extent, requested_period
-- materialize: table
with
filled_in as (
    select
        least(requested_period.requested_since, extent.history_at, extent.first_at) as history_at,
        coalesce(requested_period.requested_since, extent.first_at) as first_at,
        coalesce(make_timestamptz(epoch_us(requested_period.requested_until) - 1), extent.last_at)
            as last_at,
        case
            when (select bool_or(format.counts_periods) from _store.format)
                then
                    'period ' || epoch_us(extent.first_at) // 86400000000
                    || ' to ' || epoch_us(extent.last_at) // 86400000000
            else
                strftime(make_timestamp(epoch_us(extent.first_at)), '%Y-%m-%d %H:%M to ')
                || strftime(make_timestamp(epoch_us(extent.last_at)), '%Y-%m-%d %H:%M UTC')
        end as data_span
    from requested_period, extent
)

select
    history_at,
    first_at,
    case
        when first_at <= last_at then last_at
        else error(
            'The period is empty. The posts run from ' || data_span
            || '; choose since and until to overlap that.'
        )
    end as last_at
from filled_in
