-- One row per row that a build left out.
-- uses: stored_files(), dropped_schema()
create or replace view internal.stored_dropped as
select parse_path(_file, 'forward_slash')[-2] as dataset_id, * exclude (_file)
from read_parquet(
    stored_files('datasets/*/*/dropped.parquet'),
    schema = dropped_schema(), hive_partitioning = false, filename = '_file',
    explicit_cardinality = 100000
);
