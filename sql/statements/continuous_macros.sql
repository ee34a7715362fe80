-- A user's pseudorandom draw, from 0 to 2³⁰ − 1. A sample holds the users whose draw is below a
-- limit. One hash of several values would mix the seed in too weakly.
create or replace temp macro draw_user(user_key) as
xor(
    (hash(hash(user_key, hash(getvariable('_hashtagdb_seed')::bigint))) >> 34)::integer,
    getvariable('_hashtagdb_fold') << 29
);

-- The activity stratum, from 0 to 15, of a user with these numbers of other tags and followees.
create or replace temp macro get_stratum(tag_count, followee_count) as
least(floor((ln(1 + tag_count) + ln(1 + followee_count) / 2) / 0.6), 15)::tinyint;

-- The row of lag_bins that holds an age. Ages from the horizon on get lag_bin_count.
create or replace temp macro get_lag_bin(age, first_lag, horizon, lag_bin_count) as
case
    when age < first_lag then 0
    when age >= horizon then lag_bin_count
    else least(floor(log2(age / first_lag)) + 1, lag_bin_count - 1)
end::tinyint;

-- A user's byte in a word that holds those of eight users.
create or replace temp macro get_user_byte(word, user_key) as
((word >> (8 * (user_key & 7))::ubigint) & 255)::integer;

-- Whether a draw is below the limit in a byte of model_edges. A byte of 0 has no sample.
create or replace temp macro is_in_sample(draw, poster_byte) as
draw < (1 << (poster_byte & 31)) - (poster_byte = 0)::integer;

-- Bonferroni's bound. Where there is a broadcast test, it gets a fifth of the graph's error rate.
create or replace temp macro combine_graph_tests(
    timing_p_value, density_factor, broadcast_p_value
) as
case
    when broadcast_p_value is null then timing_p_value * density_factor
    else least(timing_p_value * density_factor / 0.8, broadcast_p_value / 0.2)
end;

-- Where there are recorded adoptions, their test gets half of the error rate.
create or replace temp macro combine_tests(graph_p_value, recorded_p_value) as
least(1, (1 + (recorded_p_value is not null)::integer) * least(graph_p_value, recorded_p_value));

-- The network share that a spreading verdict needs.
create or replace temp macro get_material_share() as 0.05;
