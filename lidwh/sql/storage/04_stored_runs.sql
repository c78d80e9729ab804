-- One row per committed run.
-- A run gains a record each time that it is chosen again; the newest record counts.
-- lidwh sets is_damaged when it connects; the stock shell cannot tell.
create or replace view stored_runs as
select *, false as is_damaged
from read_parquet(warehouse_glob('runs/*/*/*/run-*.parquet'), hive_partitioning = false)
qualify row_number() over (partition by run_id order by chosen_at desc) = 1;
