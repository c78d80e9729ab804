-- One row per (run_id, sample_id): what the model said, in its own spelling.
-- DuckDB guesses a glob's size from its first file, which is the empty one, and then picks joins
-- that take minutes. So this view, like the samples and the counts, says that it is large.
-- uses: stored_files(), predictions_schema()
create or replace view internal.stored_predictions as
select *
from read_parquet(
    stored_files('runs/*/*/*/predictions.parquet'),
    schema = predictions_schema(), hive_partitioning = false, explicit_cardinality = 10000000
);
