-- One row: the shape of the delay kernel, pooled over up to 40 of the tags that clearly spread.
-- Without such a tag, those with the lowest p-value are used.
-- depends: fit_inputs, model_settings, tag_tests
-- materialize: inline
with
pooled_tags as materialized (
    select
        tag_tests.tag_key,
        tags.tag
    from tag_tests
    inner join _store.tags on tag_tests.tag_key = tags.tag_key
    where
        coalesce(tag_tests.p_value, 1)
        <= (select greatest(min(coalesce(others.p_value, 1)), 0.001) from tag_tests as others)
    order by md5(tags.tag)
    limit 40
),

pooled_inputs as materialized (
    select
        pooled_tags.tag,
        fit_inputs.statistics
    from fit_inputs
    inner join pooled_tags on fit_inputs.tag_key = pooled_tags.tag_key
)

select
    _udf_pool_kernel(list(
        _udf_count_lag_adoptions(pooled_inputs.statistics, model_settings.model)
        order by pooled_inputs.tag
    )) as delay_kernel
from pooled_inputs, model_settings
