-- One row per stored version of a dataset.
-- A version gains a record each time that it is chosen again; the newest record counts.
create or replace view stored_datasets as
select *
from read_parquet(warehouse_glob('datasets/*/*/dataset-*.parquet'), hive_partitioning = false)
qualify row_number() over (partition by dataset_id order by chosen_at desc) = 1;
