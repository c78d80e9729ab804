-- Each model's current run on each corpus. One row per (corpus, model).
-- uses: stored_corpus_runs
create or replace view corpus_runs as
select *
from stored_corpus_runs
qualify chosen_at = max(chosen_at) over (partition by corpus, model);
