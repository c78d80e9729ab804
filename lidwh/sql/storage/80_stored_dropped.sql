-- One row per row that a build left out.
create or replace view stored_dropped as
select parse_path(_file)[-2] as dataset_id, * exclude (_file)
from read_parquet(
    warehouse_glob('datasets/*/*/dropped.parquet'), hive_partitioning = false, filename = '_file',
    explicit_cardinality = 100000
);
