-- One row per corpus, with the shards that it had when it was last ingested.
-- uses: stored_files(), corpus_schema()
create or replace view internal.stored_corpora as
select *
from read_parquet(
    stored_files('corpora/*/corpus.parquet'), schema = corpus_schema(), hive_partitioning = false
);
