-- The status of each run on a corpus.
-- uses: corpus_runs
select run_id, status from corpus_runs;
