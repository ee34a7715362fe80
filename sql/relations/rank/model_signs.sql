-- One row: the gaps in the data, and the shares of the spreading tags whose median delay is far
-- below a step or beyond $lookback steps.
-- depends: clock, evidence, export_properties, outages, settings, tag_estimates
-- materialize: inline
select
    (select export_properties.has_follows from export_properties) as has_follows,
    (select clock.has_mixed_dates from clock) as has_mixed_dates,
    (select count(*) from outages) as outage_count,
    (select sum(outages.to_tick - outages.from_tick) from outages)::double
    / (select clock.last_tick + 1 from clock) as outage_share,
    sum(evidence.at_risk_count) / sum(evidence.adoption_count) as known_followee_share,
    count(*) filter (not tag_estimates.has_rho and tag_estimates.is_measured) as unidentified_count,
    count(*) filter (not tag_estimates.is_measured) as unmeasured_count,
    count(*) filter (tag_estimates.uses_counts) as counted_count,
    avg((tag_estimates.median_delay < epoch(settings.step_interval) / 10)::integer)
    filter (evidence.reason in ('spread', 'other_model')) as share_within_step,
    avg((tag_estimates.median_delay > epoch(settings.step_interval) * $lookback)::integer)
    filter (evidence.reason in ('spread', 'other_model')) as share_beyond_lookback
from evidence
inner join tag_estimates on evidence.tag_key = tag_estimates.tag_key
cross join settings
