-- One row per lag bin of the tag $tag_key: the probability that one post makes one follower adopt
-- at that delay, and the share of ρ that is reached by the bin's end. Two timestamps that are k
-- ticks apart stand for a delay of k ± ½ ticks.
-- depends: clock, lag_bins, repost_fits, tag_fits
-- materialize: inline
with
hazards as (
    select
        lag_bins.lag_bin,
        greatest(lag_bins.from_age - clock.repeat_delay / 2, 0) * clock.tick_us / 1e6
            as from_seconds,
        (lag_bins.to_age - clock.repeat_delay / 2) * clock.tick_us / 1e6 as to_seconds,
        coalesce(
            repost_fits.kernel[lag_bins.lag_bin + 1],
            tag_fits.lag_hazards[lag_bins.lag_bin + 1] * (lag_bins.to_age - lag_bins.from_age)
            / $sample_rate
        ) as hazard,
        case when repost_fits.tag_key is null then tag_fits.broadcast_share else 0 end
            as broadcast_share,
        tag_fits.broadcast_weight
    from tag_fits
    left join repost_fits on tag_fits.tag_key = repost_fits.tag_key
    cross join lag_bins
    cross join clock
    where tag_fits.tag_key = $tag_key
),

cumulated as (
    select
        *,
        sum(hazard) over (order by lag_bin) as cumulative_hazard,
        1 - broadcast_share * exp(-broadcast_weight * cumulative_hazard)
        - (1 - broadcast_share) * exp(-cumulative_hazard) as cumulative_probability
    from hazards
)

select
    from_seconds,
    to_seconds,
    cumulative_probability - lag(cumulative_probability, 1, 0) over (order by lag_bin)
        as probability,
    cumulative_probability / max(cumulative_probability) over () as cumulative_share
from cumulated
order by lag_bin
