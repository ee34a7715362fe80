-- One row per tag with scored users: the tick of each of their posts, and the bins.
-- The period is cut into $slots slots of $oversample ticks; its last instant is in the last tick.
-- depends: bounds, posters, trial_posts
-- materialize: inline
with
clock as (
    select
        epoch_us(first_at) as first_us,
        nullif(epoch_us(last_at) - epoch_us(first_at), 0) as span_us,
        $slots::integer * $oversample::integer as ticks
    from bounds
)

select
    posters.tag_index,
    list({
        'poster': posters.position,
        'time': least(
            (trial_posts.posted_us - clock.first_us)::hugeint * clock.ticks // clock.span_us,
            clock.ticks - 1
        )::integer
    }) as posts,
    { 'slots': $slots::integer, 'widths': $widths::integer[], 'oversample': $oversample::integer }
        as bins
from trial_posts
inner join posters
    on trial_posts.tag_index = posters.tag_index and trial_posts.user_key = posters.user_key
cross join clock
where posters.is_member
group by posters.tag_index
