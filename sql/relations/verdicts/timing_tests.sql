-- One row per tag of this batch with links among its adopters: the timing test's p-value. Where the
-- adopters in the sample have over $max_links links, a smaller sample of them has about that many.
-- depends: adopter_statistics, adoption_links, sample, sample_adopters
-- materialize: inline
with
limits as materialized (
    select
        adopter_statistics.tag_index,
        sample.draw_limit * sqrt(
            $max_links
            / greatest(adopter_statistics.link_count * sample.draw_limit / (1 << 30), $max_links)
        ) as draw_limit
    from adopter_statistics, sample
    where adopter_statistics.link_count > 0
),

adopter_lists as (
    select
        sample_adopters.tag_index,
        list({
            'user_key': sample_adopters.user_key, 'time': epoch_us(sample_adopters.first_post_at)
        }) as adopters
    from sample_adopters
    inner join limits on sample_adopters.tag_index = limits.tag_index
    where sample_adopters.tick >= 0 and sample_adopters.draw < limits.draw_limit
    group by sample_adopters.tag_index
),

link_lists as (
    select
        adoption_links.tag_index,
        list({ 'followee': adoption_links.followee_key, 'follower': adoption_links.follower_key })
            as links
    from adoption_links
    inner join limits on adoption_links.tag_index = limits.tag_index
    where
        greatest(draw_user(adoption_links.followee_key), draw_user(adoption_links.follower_key))
        < limits.draw_limit
    group by adoption_links.tag_index
)

select
    adopter_lists.tag_index,
    _udf_timing_test(adopter_lists.adopters, coalesce(link_lists.links, [])) as p_value
from adopter_lists
left join link_lists on adopter_lists.tag_index = link_lists.tag_index
