-- One row per stored version of a dataset. lidwh fills it from its catalog.
-- A version gains a record each time that it is chosen again; the newest record counts.
-- The stock shell reads records as they were stored, and an older one has its parent in its origin.
-- uses: stored_files(), dataset_schema()
create or replace view stored_datasets as
select
    * replace (coalesce(parent, nullif(regexp_extract(origin, '^sample of (.*)', 1), '')) as parent),
    false as is_damaged
from read_parquet(
    stored_files('datasets/*/*/dataset-*.parquet'),
    schema = dataset_schema(), hive_partitioning = false
)
qualify row_number() over (partition by dataset_id order by chosen_at desc) = 1;
