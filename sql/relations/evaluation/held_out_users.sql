-- One row per tag: the log-likelihood of this fold's users under the other fold's fit.
-- depends: fit_inputs, model_settings, tag_tests, training_fits
-- materialize: inline
with
scored as materialized (
    select
        fit_inputs.tag_key,
        _udf_score_hazards(
            fit_inputs.statistics,
            model_settings.model,
            training_fits.factors,
            training_fits.lag_hazards
        ) as scores
    from fit_inputs
    inner join training_fits on fit_inputs.tag_key = training_fits.tag_key
    cross join model_settings
)

select
    scored.tag_key,
    coalesce(tag_tests.modeled_count, 0) as adoptions,
    unnest(scored.scores) -- noqa: AL03
from scored
inner join tag_tests on scored.tag_key = tag_tests.tag_key
order by scored.tag_key
