-- One row per current run and document of its corpus. predicted is its class, or else null.
-- uses: internal.stored_documents, internal.stored_corpora, internal.shown_corpus_runs
-- uses: internal.corpus_labels
create or replace view corpus_predictions as
with shards as materialized (
    select run_id, corpus, model, shard, shard_id
    from (select corpus, unnest(shards, max_depth := 2) from internal.stored_corpora)
    join internal.shown_corpus_runs using (corpus)
)

select
    shards.corpus,
    shards.model,
    shard,
    id,
    raw_label,
    score,
    class_name as predicted,
    shares,
    host,
    bytes,
    position,
    checksum,
    content,
    run_id,
    script
from internal.stored_documents
join shards using (run_id, shard_id)
left join internal.corpus_labels using (run_id, raw_label);
