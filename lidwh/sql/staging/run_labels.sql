-- What the labels of each run say by themselves, before any matching.
-- One row per (run_id, raw_label) and label in its set.
-- is_listed is false for a label that the model gave without listing it, as an import does.
-- uses: selected_runs(), internal.label_map
create or replace macro run_labels(only_runs := null) as table
select run_id, model, dataset_id, labels.* exclude (source)
from selected_runs(only_runs)
join internal.label_map as labels on source = label_key;
