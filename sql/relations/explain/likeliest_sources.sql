-- One row per adopter of one tag, in time order, with their likeliest source, or null if outside
-- media is likelier than the feed. Among equals the larger spreader wins, so depths err low.
-- depends: adoptions, sources, tag_users
-- materialize: inline
with
chosen as (
    select
        sources.user_key,
        sources.t,
        first(
            sources.source_key
            order by
                round(sources.probability, 9) desc, tag_users.traced desc, tag_users.user_id asc
        ) as source_key
    from sources
    inner join tag_users on sources.source_key = tag_users.user_key
    group by sources.user_key, sources.t
    having round(sum(sources.probability), 9) >= 0.5
)

select
    adoptions.user_key,
    chosen.source_key
from adoptions
inner join tag_users on adoptions.user_key = tag_users.user_key
left join chosen on adoptions.user_key = chosen.user_key and adoptions.t = chosen.t
where adoptions.is_first
order by adoptions.adopted_at asc, tag_users.traced desc, tag_users.user_id asc
