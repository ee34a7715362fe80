-- One row: the settings of a ranking that the data decided.
-- depends: population, settings
-- materialize: inline
select
    aux_step_label(settings.step_interval) as step,
    settings.last_t as steps,
    population.size as population,
    if(exists (select 1 from _store.follows), 'follows', 'interactions') as graph
from settings, population
