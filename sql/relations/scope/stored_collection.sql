-- At most one row: when the collection began. It does not depend on the filters, so the load stores
-- it.
-- depends: stored_extent
-- bind: stored_extent = schema/extent
-- materialize: view
select history_at, collection_start_at from stored_extent
