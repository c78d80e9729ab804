-- What an LLM has already answered with these settings, so that no text is paid for twice.
select text, raw_label, answer
from stored_predictions
join stored_runs as runs using (run_id)
join (select dataset_id, sample_id, text from stored_samples) using (dataset_id, sample_id)
where runs.weights = $weights and runs.options = $options and runs.preprocessing = $steps;
