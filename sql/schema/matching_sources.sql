-- One row per source that is the file at $path or a member or sheet of it, or that was moved there
-- and so has its $fingerprint.
-- Reads: _store.sources.
select source_id
from _store.sources
where starts_with(place || '/', $path || '/') or starts_with(fingerprint, $fingerprint)
