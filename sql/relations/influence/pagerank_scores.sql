-- One row per tag and scored user: their PageRank among all who posted the tag or are in its
-- responses.
-- depends: posters, responses
-- materialize: inline
with
involved as (
    select tag_index, user_key from posters
    union
    select tag_index, unnest([user_key, source_key]) as user_key from responses
),

nodes as (
    select
        *,
        (row_number() over (partition by tag_index order by user_key) - 1)::integer as node
    from involved
),

link_lists as (
    select
        responses.tag_index,
        list(distinct { 'source': responders.node, 'target': authors.node }) as links
    from responses
    inner join nodes as responders
        on responses.tag_index = responders.tag_index and responses.user_key = responders.user_key
    inner join nodes as authors
        on responses.tag_index = authors.tag_index and responses.source_key = authors.user_key
    group by responses.tag_index
),

sizes as (
    select
        tag_index,
        count(*) as size
    from nodes
    group by tag_index
),

ranked as materialized (
    select
        sizes.tag_index,
        _udf_pagerank(sizes.size, coalesce(link_lists.links, [])) as ranks
    from sizes
    left join link_lists on sizes.tag_index = link_lists.tag_index
),

numbered as (
    select
        tag_index,
        generate_subscripts(ranks, 1) - 1 as node,
        unnest(ranks).rank as influence
    from ranked
)

select
    posters.tag_index,
    posters.user_key,
    numbered.influence
from posters
inner join nodes on posters.tag_index = nodes.tag_index and posters.user_key = nodes.user_key
inner join numbered on nodes.tag_index = numbered.tag_index and nodes.node = numbered.node
where posters.is_member
