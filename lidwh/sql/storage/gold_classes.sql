-- The class, or set of classes, of each gold label. One row per (gold_key, scoring, cell).
-- A scoring is a matching and a kind of class, such as 'aligned language'. A cell is the number of
-- a gold label together with the script that the dataset states for it.
-- uses: derived_files(), gold_classes_schema(), is_whole()
create or replace view internal.gold_classes as
from read_parquet(
    derived_files('gold_classes'),
    schema = gold_classes_schema(), hive_partitioning = false,
    explicit_cardinality = 5000
)
where is_whole('gold_classes');
