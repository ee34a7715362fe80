-- The tick that holds an instant, given the columns of `clock`. A tick is one unit of the
-- timestamps' resolution.
create or replace macro aux_tick_number(instant_us, resolution, shift_us) as
aux_step_number(make_timestamptz(instant_us + shift_us), resolution)
