-- One row per group, in the order of the user's table: Kim and Seo's P1 to P7, and the density.
-- A tag that was not posted in the period is counted as unused, and enters no mean.
-- depends: group_tags, usage
-- materialize: inline
select
    group_tags."group",
    count(usage.tag_key) as tags,
    avg(group_tags.rating order by group_tags.position) filter (usage.tag_key is not null)
        as rating,
    avg(usage.users) as users,
    avg(usage.posts) as posts,
    avg(usage.posts / usage.users order by group_tags.position) as posts_per_user,
    avg(usage.edges) as edges,
    avg(usage.clustering order by group_tags.position) as clustering,
    avg(usage.edges / greatest(usage.users * (usage.users - 1), 1) order by group_tags.position)
        as density,
    count(*) - count(usage.tag_key) as unused_tags
from group_tags
left join usage on group_tags.tag_key = usage.tag_key
group by group_tags."group"
order by min(group_tags.position)
