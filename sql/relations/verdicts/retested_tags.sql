-- One row per tag whose timing test is repeated on a larger sample. The test needs both ends of a
-- link in the sample, so a fit on 1 in `scale` users leaves it 1 in scale² of the links. The new
-- draw_limit is the largest power of two that keeps at most $max_links of them. A tag with a
-- network share that is not material gets no spreading verdict, whatever its p-value.
-- depends: fitted_tags, tag_estimates, tag_tests
-- materialize: inline
with
limits as (
    select
        fitted_tags.tag_key,
        fitted_tags.posts as exposure_count,
        fitted_tags.draw_limit as fitted_draw_limit,
        (1 << 30) >> ceil(
            log2(greatest(tag_tests.link_count * tag_tests.scale / $max_links, 1)) / 2
        )::integer as draw_limit
    from tag_tests
    inner join tag_estimates on tag_tests.tag_key = tag_estimates.tag_key
    inner join fitted_tags on tag_tests.tag_key = fitted_tags.tag_key
    where tag_estimates.network_share >= get_material_share() and tag_tests.p_value > 1e-6
)

select tag_key, exposure_count, draw_limit from limits
where draw_limit > fitted_draw_limit
order by tag_key
