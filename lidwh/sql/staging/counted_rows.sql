-- Each prediction of some runs as a count of one, for what the stored counts lack.
-- wanted_runs names a relation with run_id and dataset_id. If it is empty, no file is read.
-- uses: stored_predictions, stored_texts, length_bucket()
create or replace macro counted_rows(wanted_runs) as table
with texts as (
    select dataset_id, sample_id, gold_label, n_chars, script, left(text, 200) as beginning
    from stored_texts
    semi join query_table(wanted_runs) using (dataset_id)
)

select
    run_id,
    gold_label,
    raw_label,
    length_bucket(n_chars) as bucket,
    1 as samples,
    n_chars,
    script,
    beginning,
    {'_whole': ''} as sample
from stored_predictions
join query_table(wanted_runs) using (run_id)
join texts using (dataset_id, sample_id);
