-- One row, or none if the tag $tag_key was not posted in the period: the rule behind its verdict,
-- and the counts that it rests on, scaled from the sample to all users.
-- depends: evidence, export_properties
-- materialize: inline
select
    reason,
    network_share_high as share_high,
    round(link_count * scale)::bigint as links,
    expected_links * scale as expected_links,
    tied_link_count / nullif(link_count, 0) as tied_share,
    round(at_risk_count / adoption_count * $adopters)::bigint as known_adopters,
    1 - (modeled_count + recorded_count) / adoption_count as untraceable_share,
    is_mostly_recorded,
    uses_counts,
    uses_counts or not has_rho as lacks_followers,
    (select export_properties.has_follows from export_properties) as has_follows,
    has_chains
from evidence
where tag_key = $tag_key
