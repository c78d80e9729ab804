-- How often one run gave each answer, by gold label, script and length. Rankings read these counts,
-- so they do not slow down with the number of predictions.
-- uses: internal.stored_predictions, internal.sample_facts, length_bucket()
select
    run_id, cell, written_script, raw_label, length_bucket(n_chars) as bucket, count(*) as samples
from internal.stored_predictions
join internal.sample_facts using (sample_id)
group by all;
