-- One row per user whose followee list is known. Only they are at risk of adopting.
-- depends: crawl, degrees
-- materialize: view
select degrees.*
from degrees
where degrees.followees > 0 or (select crawl.is_complete from crawl)
