-- What each label of a current run means. One row per (run_id, raw_label).
-- class_name is its language, with its script where the run's labels tell two apart.
-- uses: internal.shown_corpus_runs
create or replace view internal.corpus_labels as
select * replace (coalesce(class_name, language) as class_name)
from (select run_id, corpus, model, unnest(labels, max_depth := 2) from internal.shown_corpus_runs);
