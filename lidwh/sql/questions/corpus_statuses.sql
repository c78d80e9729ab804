-- The status of each run on a corpus.
-- uses: internal.corpus_runs
select run_id, status from internal.corpus_runs;
