-- One row per tag and edge between two adopters of the period that held when the later one adopted.
-- That rule treats both orders alike, as the timing test needs.
-- depends: tag_links
-- materialize: view
select * from tag_links
where least(first_tick, adoption_tick) >= 0 and follow_tick <= greatest(first_tick, adoption_tick)
