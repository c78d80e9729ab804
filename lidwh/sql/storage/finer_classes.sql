-- What a dataset's gold tells apart within a language. One row per gold_key, and per label_key.
-- For a run, has_varieties also needs its model to name a variety of such a language.
-- uses: derived_files(), finer_classes_schema(), is_whole()
create or replace view internal.finer_classes as
from read_parquet(
    derived_files('finer_classes'),
    schema = finer_classes_schema(), hive_partitioning = false,
    explicit_cardinality = 100
)
where is_whole('finer_classes');
