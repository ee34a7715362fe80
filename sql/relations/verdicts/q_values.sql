-- One row per ranked tag: its false discovery rate among them all.
-- depends: false_discovery_rates
-- bind: tested = tag_p_values
-- materialize: table
select tag_key, q_value from false_discovery_rates
