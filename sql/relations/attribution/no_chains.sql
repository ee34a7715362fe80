-- chain_probabilities for the published method, which has no delay kernel.
-- materialize: view
select 0 as tag_key, 0 as adopter_key, 0 as source_key, 0::double as probability
where false
