-- One row per tag with broadcasters: their share of its exposures, and their mean weight.
-- depends: source_weights
-- materialize: inline
select
    tag_key,
    sum(follower_share order by source_key) as follower_share,
    sum(follower_share * weight order by source_key) / sum(follower_share order by source_key)
        as weight
from source_weights
group by tag_key
