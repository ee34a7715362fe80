-- One row per tag with a step after its first post: Kim and Seo's CM, the compartmental model's
-- β(t) = new × |V| / (susceptible × infected), with weight 0.5^j on the j-th step after that post.
-- depends: first_posts, population, settings
-- materialize: inline
with
growth as (
    select
        tag_index,
        t,
        count(*) as new_users,
        sum(count(*)) over (partition by tag_index order by t) - count(*) as infected,
        min(t) over (partition by tag_index) as first_t
    from first_posts
    group by tag_index, t
)

select
    growth.tag_index,
    -- Steps without a new user have β = 0, and add only to the sum of the weights.
    coalesce(sum(
        0.5 ** (growth.t - growth.first_t) * growth.new_users * population.size
        / ((population.size - growth.infected) * growth.infected)
        order by growth.t
    ) filter (growth.infected > 0), 0)
    / (1 - 0.5 ** any_value(settings.last_t - growth.first_t)) as cm
from growth, population, settings
where growth.first_t < settings.last_t
group by growth.tag_index
