-- One row per committed run. lidwh fills it from its catalog; the stock shell cannot see damage.
-- uses: run_records
create or replace view stored_runs as
select * exclude (model_labels, emitted_labels), false as is_damaged
from run_records;
