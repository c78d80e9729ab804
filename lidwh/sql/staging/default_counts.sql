-- The counts that each dataset's default classes need.
-- uses: bucket_counts, row_counts, stored_runs, dataset_classes
create or replace view default_counts as
with by_script as (
    select run_id
    from stored_runs
    join dataset_classes using (dataset_id)
    where default_classes = 'script'
)

from bucket_counts anti join by_script using (run_id)
union all
from row_counts semi join by_script using (run_id);
