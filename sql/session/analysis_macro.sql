-- The shape of spread(), memes() and the other table macros that run an analysis.
-- analysis/macros.py fills in the name, and a parameter and an argument for each option.
create or replace temp macro _name_(_parameters_) as table
    with
    computed as materialized (
        select _udf__name_(system.main.json_object(_arguments_)::varchar) as found
    )

    select unnest(found, recursive := true) from computed
