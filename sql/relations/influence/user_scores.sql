-- One row per tag and scored user, with the same columns for every scoring method.
-- depends: batch, false_discovery_rates
-- bind: tested = user_p_values
-- materialize: table
select
    batch.tag_key,
    adjusted.user_key,
    adjusted.influence::double as influence,
    adjusted.p_value,
    adjusted.q_value,
    case
        when adjusted.window_us is not null then coalesce(adjusted.q_value <= 0.05, false)
    end as significant,
    adjusted.window_us,
    adjusted.descendants
from false_discovery_rates as adjusted
inner join batch on adjusted.tag_index = batch.tag_index
