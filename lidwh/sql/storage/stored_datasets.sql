-- One row per stored version of a dataset, as lidwh read its record.
-- uses: derived_files(), stored_datasets_schema(), is_whole(), is_published(), stored_listing()
create or replace view internal.stored_datasets as
from read_parquet(
    derived_files('stored_datasets'),
    schema = stored_datasets_schema(), hive_partitioning = false,
    explicit_cardinality = 10
)
where is_whole('stored_datasets') and is_published(stored_listing());
