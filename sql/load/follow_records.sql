-- One row per source record of an edge that is to be stored, staged or restaged.
-- Reads: keyed_follows, restaged_follows.
select * from keyed_follows
union all by name
select * from restaged_follows
