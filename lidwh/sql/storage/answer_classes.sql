-- The class, or set of classes, that a model's label counts as. Null for an abstention.
-- One row per (label_key, scoring, raw_label), in which text_script is null. A label that
-- takes_script from the text also has a row for each script of the dataset.
-- uses: derived_files(), answer_classes_schema(), is_whole()
create or replace view internal.answer_classes as
from read_parquet(
    derived_files('answer_classes'),
    schema = answer_classes_schema(), hive_partitioning = false,
    explicit_cardinality = 10000
)
where is_whole('answer_classes');
