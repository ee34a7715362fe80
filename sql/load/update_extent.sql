-- Recompute the default period, for the stored macros and `info`.
delete from _store.extent;

insert into _store.extent by name
with
filtered_mentions as (select * from _store.mentions),

-- with: collection
-- with: extent
updated_extent as (select * from extent)

select * from updated_extent;
