-- One row per adopter in the sample, with their followees who posted the tag. `interest` is m_v at
-- the adoption: one-way followees who post it at any time, and mutual ones who already have.
-- depends: sample_adopters, tag_links
-- materialize: table
with
counted as (
    select
        tag_index,
        follower_key,
        count(*) as link_count,
        count(*) filter (not is_mutual or first_tick < adoption_tick) as interest
    from tag_links
    where follow_tick <= adoption_tick
    group by tag_index, follower_key
)

select
    sample_adopters.*,
    coalesce(counted.link_count, 0)::integer as link_count,
    coalesce(counted.interest, 0)::integer as interest
from sample_adopters
left join counted
    on
        sample_adopters.tag_index = counted.tag_index
        and sample_adopters.user_key = counted.follower_key
