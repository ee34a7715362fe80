-- One row per tag: its EM fit, with the kernel shrunk towards the shape $delay_kernel.
-- depends: fit_inputs, model_settings, tag_tests
-- materialize: table
with
fitted as materialized (
    select
        fit_inputs.tag_key,
        fit_inputs.statistics.broadcast_share,
        fit_inputs.statistics.broadcast_weight,
        _udf_fit_hazards(
            fit_inputs.statistics,
            model_settings.model,
            $delay_kernel::double[],
            fit_inputs.tag_key in (
                select tag_tests.tag_key from tag_tests
                where tag_tests.p_value <= 0.001
            )
        ) as fit
    from fit_inputs, model_settings
)

select
    fitted.* exclude (fit),
    unnest(fitted.fit) -- noqa: AL03
from fitted
