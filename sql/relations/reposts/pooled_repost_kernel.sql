-- One row: the shape of the reposts' delay kernel, pooled over the up to 40 tags with the most.
-- depends: model_settings, repost_inputs, tag_tests
-- materialize: inline
with
pooled_inputs as materialized (
    select
        tags.tag,
        repost_inputs.sources,
        repost_inputs.lag_exposures
    from repost_inputs
    inner join tag_tests on repost_inputs.tag_key = tag_tests.tag_key
    inner join _store.tags on repost_inputs.tag_key = tags.tag_key
    where len(repost_inputs.sources) > 0
    order by tag_tests.recorded_count desc, tags.tag asc
    limit 40
)

select
    _udf_pool_kernel(list(
        _udf_count_lag_reposts(
            pooled_inputs.sources, pooled_inputs.lag_exposures, model_settings.model
        ) order by pooled_inputs.tag
    )) as repost_kernel
from pooled_inputs, model_settings
