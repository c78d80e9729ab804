-- The raw answers of some runs, each beside its sample's row in a relation such as sample_facts.
-- Comparing pairs makes DuckDB hash each sample once, and not once for each run.
-- uses: internal.stored_predictions
create or replace macro with_facts(scored_runs, sample_rows) as table
with wanted as materialized (select distinct run_id, dataset_id from query_table(scored_runs))

select answers.*, facts.* exclude (dataset_id, sample_id)
from internal.stored_predictions as answers
join wanted using (run_id)
join (from query_table(sample_rows) semi join wanted using (dataset_id)) as facts
    on (wanted.dataset_id, answers.sample_id) = (facts.dataset_id, facts.sample_id);
