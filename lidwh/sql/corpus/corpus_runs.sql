-- One row per run on a corpus, whatever its status.
-- uses: internal.stored_corpus_runs, run_status()
create or replace view internal.corpus_runs as
select
    *,
    run_status(model, corpus, chosen_at, run_id, is_damaged, is_finished := is_finished) as status
from internal.stored_corpus_runs;
