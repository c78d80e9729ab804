-- One row per (dataset_id, sample_id), with the columns of every dataset side by side.
-- dataset_id is a hash of the file's content, so it names the folder and cannot be a column.
create or replace view stored_samples as
select parse_path(_file)[-2] as dataset_id, * exclude (_file)
from read_parquet(
    warehouse_glob('datasets/*/*/samples.parquet'),
    hive_partitioning = false, union_by_name = true, filename = '_file',
    explicit_cardinality = 1000000
);
