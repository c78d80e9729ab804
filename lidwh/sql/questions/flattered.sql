-- The runs whose models were trained on their dataset or its source.
-- uses: internal.run_facts
select run_id
from internal.run_facts
where trained_on_dataset and list_contains($only_runs, run_id);
