-- What each label of a current run means. One row per (run_id, raw_label).
-- uses: internal.shown_corpus_runs
create or replace view internal.corpus_labels as
select run_id, corpus, model, unnest(labels, max_depth := 2)
from internal.shown_corpus_runs;
