-- One row per run. It is either on a dataset or on a corpus, and the other column is null.
-- uses: dataset_runs, corpus_runs
create or replace view runs as
from dataset_runs
union all by name
select * exclude (kind, cascade_threshold, is_finished, is_damaged, labels, corrected)
from corpus_runs;
