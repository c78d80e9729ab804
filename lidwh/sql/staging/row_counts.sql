-- Each prediction as a count of one, for lengths and scripts, which the stored counts lack.
-- uses: stored_predictions, stored_texts, stored_runs, length_bucket()
create or replace view row_counts as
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
join (select run_id, dataset_id from stored_runs) using (run_id)
join (select *, left(text, 200) as beginning from stored_texts) using (dataset_id, sample_id);
