-- One row per committed run on a dataset, with its status. derived/dataset_runs.sql defines it.
-- uses: derived_files(), dataset_runs_schema(), is_whole(), is_published(), stored_listing()
create or replace view internal.dataset_runs as
from read_parquet(
    derived_files('dataset_runs'),
    schema = dataset_runs_schema(), hive_partitioning = false,
    explicit_cardinality = 100
)
where is_whole('dataset_runs') and is_published(stored_listing());
