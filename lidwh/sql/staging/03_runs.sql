-- One row per committed run. Only runs whose status is 'current' are ranked.
-- 'stale': the dataset has changed since. 'superseded': the model ran again with other weights.
create or replace view runs as
select
    run_id,
    model,
    dataset,
    case
        when dataset_id not in (select dataset_id from datasets) then 'stale'
        when row_number() over (
            partition by model, dataset_id order by chosen_at desc, run_id
        ) > 1 then 'superseded'
        else 'current'
    end as status,
    * exclude (run_id, model, dataset, model_labels, emitted_labels, identity, chosen_at)
from stored_runs;
