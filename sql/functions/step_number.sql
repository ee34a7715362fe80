-- The step that holds an instant, counted from the Unix epoch in UTC whatever the session's zone.
create or replace macro aux_step_number(instant, width) as
floor(
    case
        when aux_months_in(width) = 0 then epoch_us(instant) / epoch_us(width)
        else
            datediff('month', timestamp '1970-01-01', make_timestamp(epoch_us(instant)))
            / aux_months_in(width)
    end
)::bigint
