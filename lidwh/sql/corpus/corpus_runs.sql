-- One row per run on a corpus, whatever its status.
-- uses: stored_corpus_runs, run_status()
create or replace view corpus_runs as
select
    *,
    run_status(model, corpus, chosen_at, run_id, is_damaged, is_finished := is_finished) as status
from stored_corpus_runs;
