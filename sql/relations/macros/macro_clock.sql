-- clock, with every post counted from its own tick, as IN(v,t,Δ) is defined.
-- depends: model_clock
-- bind: model_clock = clock
-- materialize: inline
select * replace (0 as repeat_delay) from model_clock
