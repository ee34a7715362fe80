-- One row per tag of this batch: its counts, and the p-value of the hypothesis that it did not
-- spread. Counts in a sample are scaled up to all users by `scale`.
-- depends: adopter_statistics, batch, broadcast_tests, sample, timing_tests
-- materialize: manual
with
tested as materialized (
    select
        batch.tag_key,
        adopter_statistics.* exclude (tag_index, poster_follower_sum),
        coalesce(timing_tests.p_value, 1) as timing_p_value,
        -- Among close-knit adopters everyone has a recent followee, so ρ is high whether or not
        -- the tag spread, and a chance finding would top the ranking. They must show more.
        greatest(
            1,
            (adopter_statistics.link_count - adopter_statistics.expected_links)
            / adopter_statistics.adoption_count
        ) as density_factor,
        broadcast_tests.p_value as broadcast_p_value,
        _udf_binomial_test(
            nullif(adopter_statistics.recorded_count, 0),
            adopter_statistics.adoption_count,
            get_material_share()
        ) as recorded_p_value
    from batch
    left join adopter_statistics on batch.tag_index = adopter_statistics.tag_index
    left join timing_tests on batch.tag_index = timing_tests.tag_index
    left join broadcast_tests on batch.tag_index = broadcast_tests.tag_index
)

select
    tested.* exclude (timing_p_value),
    (1 << 30) / sample.draw_limit as scale,
    case
        when tested.adoption_count is not null
            then combine_tests(
                combine_graph_tests(
                    tested.timing_p_value, tested.density_factor, tested.broadcast_p_value
                ),
                tested.recorded_p_value
            )
    end as p_value
from tested, sample
