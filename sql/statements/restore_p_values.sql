-- Give refitted tags the p-values of their ranking, which may have tested a larger sample.
-- depends: model_estimates, tag_tests
update tag_tests
set p_value = model_estimates.p_value
from model_estimates
where tag_tests.tag_key = model_estimates.tag_key and model_estimates.p_value is not null
