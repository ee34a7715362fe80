-- One row per fitted tag: its network share, which is the recorded adoptions and the model's part
-- of the others. The adopters whose followees are known stand for all of those.
-- depends: tag_fits, tag_tests
-- materialize: table
with
parts as (
    select
        tag_fits.*,
        tag_tests.adoption_count - tag_tests.recorded_count as open_count,
        tag_tests.recorded_count / tag_tests.adoption_count as recorded_share,
        case when recorded_share > 0 then 0 end as unknown_share
    from tag_fits
    inner join tag_tests on tag_fits.tag_key = tag_tests.tag_key
)

select
    tag_key,
    recorded_share,
    [open_count * share, open_count * share_low, open_count * share_high] as modeled_counts,
    recorded_share + (1 - recorded_share) * coalesce(share, unknown_share) as network_share,
    recorded_share + (1 - recorded_share) * coalesce(share_low, unknown_share) as network_share_low,
    recorded_share + (1 - recorded_share) * coalesce(share_high, 1 + unknown_share)
        as network_share_high
from parts
