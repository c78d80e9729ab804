-- The rows that succeed and fail together. One row per (dataset_id, sample_id).
-- derived/sample_groups.sql defines it.
-- uses: derived_files(), sample_groups_schema(), is_whole()
create or replace view internal.sample_groups as
from read_parquet(
    derived_files('sample_groups'),
    schema = sample_groups_schema(), hive_partitioning = false,
    explicit_cardinality = 1000000
)
where is_whole('sample_groups');
