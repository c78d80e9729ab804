-- One row per run of a model on a corpus, superseded ones included.
-- uses: stored_files(), corpus_run_schema()
create or replace view stored_corpus_runs as
select *
from read_parquet(
    stored_files('corpora/*/runs/*/run.parquet'), schema = corpus_run_schema(), hive_partitioning = false
);
