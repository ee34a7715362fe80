-- The first tick in which a follow holds, given the columns of `clock`. A follow at
-- midnight UTC is taken to be a date, so among finer timestamps it holds from the end of that day.
create or replace macro aux_tick_of_follow(followed_at, resolution, shift_us) as
1 + aux_tick_number(
    epoch_us(followed_at) + case
        when epoch_us(followed_at) % 86400000000 = 0 and resolution < interval '1 day'
            then 86399999999
        else 0
    end,
    resolution,
    shift_us
)
