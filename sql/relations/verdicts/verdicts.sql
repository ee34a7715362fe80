-- One row per ranked tag: its verdict. Spread is a broadcast if over half of the adoptions are
-- attributed to at most five accounts, each with a tenth of them and at least 5, or 3 recorded
-- ones. Where most network adoptions are recorded, only network adoptions count in those shares. An
-- account cannot have broadcast to more users than it has followers.
-- depends: chain_probabilities, direct_credits, evidence, known_followers, link_probabilities
-- inline: link_probabilities, chain_probabilities
-- materialize: table
with
credits as (
    select
        tag_key,
        source_key,
        sum(probability) as modeled,
        0 as recorded
    from link_probabilities
    group by tag_key, source_key
    union all
    select
        tag_key,
        source_key,
        0 as modeled,
        sum(probability) as recorded
    from chain_probabilities
    group by tag_key, source_key
    union all
    select tag_key, source_key, 0 as modeled, adoption_count as recorded from direct_credits
),

-- The adopters whose followees are known stand for others, as in network_shares.
source_shares as (
    select
        credits.tag_key,
        credits.source_key,
        sum(credits.modeled + credits.recorded) >= 4.5 or sum(credits.recorded) >= 2.5 as is_large,
        round(
            sum(
                credits.modeled * (1 - evidence.recorded_share)
                / greatest(evidence.modeled_count, 1) + credits.recorded / evidence.adoption_count
            ),
            9
        ) as share,
        any_value(evidence.adoption_count * evidence.scale) as tag_adoption_count,
        any_value(case when evidence.is_mostly_recorded then evidence.network_share else 1 end)
            as base_share
    from credits
    inner join evidence on credits.tag_key = evidence.tag_key
    group by credits.tag_key, credits.source_key
),

direct_shares as (
    select
        source_shares.*,
        least(
            source_shares.share,
            case
                when known_followers.is_reported and known_followers.followers > 0
                    then known_followers.followers / source_shares.tag_adoption_count
            end
        ) / source_shares.base_share as direct_share
    from source_shares
    left join known_followers on source_shares.source_key = known_followers.user_key
),

top_sources as (
    select
        tag_key,
        max(share) as top_source_share,
        round(list_sum(max(direct_share, 5) filter (direct_share >= 0.1 and is_large)), 6)
            as broadcast_share
    from direct_shares
    group by tag_key
)

select
    evidence.tag_key,
    evidence.p_value,
    evidence.q_value,
    evidence.reason not in ('one_instant', 'coarse_times', 'poor_fit') as is_estimable,
    case
        when evidence.adoption_count > 0 then coalesce(top_sources.top_source_share, 0)
    end as top_source_share,
    case
        when evidence.verdict != 'spread' then evidence.verdict
        when top_sources.broadcast_share > 0.5 then 'broadcast'
        else 'viral'
    end as verdict,
    -- Reposts of an original say nothing about whether its reposters bring further ones.
    not evidence.is_mostly_recorded
    or evidence.has_chains and coalesce(top_sources.broadcast_share, 0) <= 0.5
        as has_generations
from evidence
left join top_sources on evidence.tag_key = top_sources.tag_key
