-- One row per adoption and followee who may have caused it, by a discrete model. The followees
-- share the network's share equally, as the model cannot tell them apart.
-- depends: exposing_followees, fitted_cells
-- materialize: table
with
exposed as (select * from exposing_followees)

select
    exposed.tag_index,
    exposed.user_key,
    exposed.t,
    unnest(exposed.source_keys) as source_key,
    fitted_cells.network_probability / fitted_cells.post_probability / len(exposed.source_keys)
        as probability
from exposed
inner join fitted_cells
    on
        exposed.tag_index = fitted_cells.tag_index
        and exposed.cell_t = fitted_cells.t
        and exposed.k = fitted_cells.k
where fitted_cells.network_probability > 0
