-- One row per (dataset_id, position, gold, reason), written when the dataset was built.
-- A null reason counts the rows that the step passed on.
-- uses: stored_files(), funnel_schema()
create or replace view internal.stored_funnel as
select parse_path(_file, 'forward_slash')[-2] as dataset_id, * exclude (_file)
from read_parquet(
    stored_files('datasets/*/*/funnel.parquet'),
    schema = funnel_schema(), hive_partitioning = false, filename = '_file'
);
