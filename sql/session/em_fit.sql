-- The EM fit of a list of cells, each a struct of t, k, posted and silent:
--     select em_fit(list(c)) from cells('metoo') as c
create or replace temp macro em_fit(cells, delta := 0.7, paper := false) as
_udf_em_fit(
    cells::struct(t bigint, k bigint, posted double, silent double)[],
    delta::double,
    paper::boolean
)
