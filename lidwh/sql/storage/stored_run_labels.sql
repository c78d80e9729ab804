-- The raw labels that each run's model can emit, and those that it did. One row per run.
-- lidwh fills it from its catalog.
-- uses: run_records
create or replace view stored_run_labels as
select run_id, model_labels, emitted_labels
from run_records;
