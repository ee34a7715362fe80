-- Replace the timing test of each tag of this batch by the one on the current sample.
-- depends: batch, tag_tests, timing_tests
with
repeated as (
    select batch.tag_key, timing_tests.p_value
    from batch
    inner join timing_tests on batch.tag_index = timing_tests.tag_index
)

update tag_tests
set
    p_value = combine_tests(
        combine_graph_tests(
            repeated.p_value, tag_tests.density_factor, tag_tests.broadcast_p_value
        ),
        tag_tests.recorded_p_value
    )
from repeated
where tag_tests.tag_key = repeated.tag_key
