-- The classes that each run's model can emit, after matching. One row per (run_id, language).
-- uses: stored_run_labels, selected_runs(), label_matches()
create or replace macro run_languages(
    matching := 'aligned', only_runs := null, classes := 'auto'
) as table
with labels as (
    select run_id, dataset_id, label_key, unnest(model_labels) as raw_label
    from stored_run_labels
    join selected_runs(only_runs) using (run_id)
)

select distinct run_id, dataset_id, unnest(string_split(predicted, ',')) as language
from labels
join label_matches(matching, classes) using (dataset_id, label_key, raw_label);
