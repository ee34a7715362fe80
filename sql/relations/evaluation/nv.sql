-- One row per tag: Kim and Seo's NV. r_k is the share who adopted among the users with k infected
-- followees, counted just before they adopted or else at the period's end. ρ is the harmonic mean
-- of 1 − (1 − r_k)^(1/k) over the users with r_k > 0, and ε is r_0.
-- depends: first_posts, population, settings, source_followers
-- bind: source_users = first_posters
-- materialize: inline
with
exposed as (
    select
        source_followers.tag_index,
        count(*) as k,
        any_value(first_posts.t) is not null as has_adopted
    from source_followers
    left join first_posts
        on
            source_followers.tag_index = first_posts.tag_index
            and source_followers.follower_key = first_posts.user_key
    cross join settings
    where
        coalesce(
            first_posts.t > 0 and source_followers.first_post_at < first_posts.first_post_at, true
        )
        and coalesce(
            source_followers.followed_at <= coalesce(first_posts.first_post_at, settings.last_at),
            true
        )
    group by source_followers.tag_index, source_followers.follower_key
),

levels as (
    select
        tag_index,
        k,
        count(*) as users,
        count(*) filter (has_adopted) as adopted
    from exposed
    group by tag_index, k
),

exposed_totals as (
    select
        tag_index,
        sum(users) as users,
        sum(adopted) as adopted,
        sum(users) filter (adopted > 0)
        / sum(users / (1 - (1 - adopted / users) ** (1 / k)) order by k) filter (adopted > 0) as rho
    from levels
    group by tag_index
),

totals as (
    select
        first_posts.tag_index,
        any_value(population.size) - count(*) filter (first_posts.t = 0) as users,
        count(*) filter (first_posts.t > 0) as adopted
    from first_posts, population
    group by first_posts.tag_index
)

select
    totals.tag_index,
    case when exposed_totals.users > 0 then coalesce(exposed_totals.rho, 0) end as nv,
    (totals.adopted - coalesce(exposed_totals.adopted, 0))
    / nullif(totals.users - coalesce(exposed_totals.users, 0), 0) as nv_epsilon
from totals
left join exposed_totals on totals.tag_index = exposed_totals.tag_index
