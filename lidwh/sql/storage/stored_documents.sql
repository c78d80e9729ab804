-- One row per (run_id, shard_id, position). A file's name holds what is true of its whole shard.
-- uses: stored_files(), documents_schema()
create or replace view internal.stored_documents as
select
    parse_path(_file, 'forward_slash')[-3] as run_id,
    split_part(parse_filename(_file, 'forward_slash'), '-', 1) as shard_id,
    split_part(parse_filename(_file, 'forward_slash'), '-', 2) as content,
    * exclude (_file)
from read_parquet(
    stored_files('corpora/*/runs/*/shards/*.parquet'),
    schema = documents_schema(), hive_partitioning = false, filename = '_file',
    explicit_cardinality = 100000000
);
