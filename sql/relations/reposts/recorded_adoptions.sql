-- One row per adoption of the period in the sample and recorded post that made it. Several posts of
-- one instant share it, by `weight`. lag_bin is that of the parent, whose time is a guess unless
-- is_dated. is_measured says that the source's followers, the adopter included, are in the count of
-- exposures.
-- depends: clock, export_properties, missing_originals, recorded_posts, sample_adopters
-- materialize: table
select
    recorded_posts.* exclude (source_at, parent_at),
    (1 / sample_adopters.recorded_post_count)::float as weight,
    get_lag_bin(
        sample_adopters.tick + clock.tick_zero - aux_tick_number(
            epoch_us(coalesce(missing_originals.posted_at, recorded_posts.source_at)),
            clock.resolution,
            clock.shift_us
        ),
        clock.first_lag,
        clock.horizon,
        clock.lag_bin_count
    ) as lag_bin,
    missing_originals.is_dated is not false as is_dated,
    recorded_posts.has_audience and (
        recorded_posts.is_reported or sample_adopters.is_at_risk
        or not export_properties.has_follows
    ) as is_measured
from recorded_posts
inner join sample_adopters
    on
        recorded_posts.tag_index = sample_adopters.tag_index
        and recorded_posts.user_key = sample_adopters.user_key
        and recorded_posts.posted_at = sample_adopters.first_post_at
left join missing_originals
    on
        recorded_posts.tag_index = missing_originals.tag_index
        and recorded_posts.parent_hash = missing_originals.parent_hash
        and recorded_posts.source_key is not distinct from missing_originals.source_key
cross join clock
cross join export_properties
where sample_adopters.tick >= 0
