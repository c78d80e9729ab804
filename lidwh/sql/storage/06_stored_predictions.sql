-- One row per (run_id, sample_id): what the model said, in its own spelling.
create or replace view stored_predictions as
select *
from read_parquet(warehouse_glob('runs/*/*/*/predictions.parquet'), hive_partitioning = false);
