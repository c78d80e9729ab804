-- One row per current run and document of its corpus. predicted is null for an abstention.
-- uses: stored_documents, stored_corpora, shown_corpus_runs, corpus_labels
create or replace view corpus_predictions as
with shards as materialized (
    select run_id, corpus, model, shard, shard_id
    from (select corpus, unnest(shards, max_depth := 2) from stored_corpora)
    join shown_corpus_runs using (corpus)
)

select
    shards.corpus,
    shards.model,
    shard,
    id,
    raw_label,
    score,
    language as predicted,
    shares,
    host,
    bytes,
    position,
    checksum,
    content,
    run_id
from stored_documents
join shards using (run_id, shard_id)
left join corpus_labels using (run_id, raw_label);
