-- Ranks a relation of scored runs. Ranks compare only runs on the same content.
-- uses: internal.dataset_runs, internal.run_facts
create or replace macro ranking(run_scores) as table
select
    dataset,
    rank() over (partition by dataset_id order by round(macro_f1, 12) desc nulls last) as rank,
    model,
    scores.* exclude (run_id),
    trained_on_dataset,
    samples_per_second,
    peak_memory_mb,
    run_id,
    dataset_id
from query_table(run_scores) as scores
join (select run_id, model, dataset, dataset_id from internal.dataset_runs) using (run_id)
join internal.run_facts using (run_id)
order by dataset, rank, model;
