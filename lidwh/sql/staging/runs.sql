-- One row per run. It is either on a dataset or on a corpus, and the other column is null.
-- uses: internal.dataset_runs, internal.corpus_runs
create or replace view runs as
select * exclude (gold_key, label_key) from internal.dataset_runs
union all by name
select * exclude (
    kind, cascade_threshold, is_finished, is_damaged, labels, corrected, model_labels,
    emitted_labels
)
from internal.corpus_runs;
