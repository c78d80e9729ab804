-- What scoring needs of each sample, without its text. One row per (dataset_id, sample_id).
-- uses: derived_files(), sample_facts_schema(), is_whole()
create or replace view internal.sample_facts as
from read_parquet(
    derived_files('sample_facts'),
    schema = sample_facts_schema(), hive_partitioning = false,
    explicit_cardinality = 1000000
)
where is_whole('sample_facts');
