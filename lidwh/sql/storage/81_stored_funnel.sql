-- One row per (dataset_id, position, gold, reason), written when the dataset was built.
-- A null reason counts the rows that the step passed on.
create or replace view stored_funnel as
select parse_path(_file)[-2] as dataset_id, * exclude (_file)
from read_parquet(
    warehouse_glob('datasets/*/*/funnel.parquet'), hive_partitioning = false, filename = '_file'
);
