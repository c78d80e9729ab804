-- One row per run of a model on a corpus. lidwh fills it from the records.
-- uses: stored_files(), corpus_run_schema()
create or replace view internal.stored_corpus_runs as
select *, false as is_damaged
from read_parquet(
    stored_files('corpora/*/runs/*/run.parquet'),
    schema = corpus_run_schema(), hive_partitioning = false
);
