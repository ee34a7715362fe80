-- The rows of `tested`, each with Benjamini and Hochberg's false discovery rate in its family.
-- depends: tested
-- materialize: inline
with
scaled as (
    select
        *,
        p_value / cume_dist() over (partition by family, p_value is null order by p_value)
            as scaled_p
    from tested
)

select
    * exclude (scaled_p),
    min(scaled_p) over (partition by family, p_value is null order by p_value desc) as q_value
from scaled
