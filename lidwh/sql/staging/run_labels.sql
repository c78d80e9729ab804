-- What the labels of each run say by themselves, before any matching.
-- One row per (run_id, raw_label) and label in its set.
-- is_listed is false for a label that the model gave without listing it, as an import does.
-- uses: stored_run_labels, selected_runs(), label_map
create or replace macro run_labels(only_runs := null) as table
with own as materialized (
    select run_id, model, dataset_id, label_key, model_labels, emitted_labels
    from stored_run_labels
    join selected_runs(only_runs) using (run_id)
),

labels as (
    select run_id, raw_label, bool_or(is_listed) as is_listed
    from (
        select run_id, unnest(model_labels) as raw_label, true as is_listed from own
        union all
        select run_id, unnest(emitted_labels), false from own
    )
    group by run_id, raw_label
)

select run_id, model, dataset_id, label_key, is_listed, label_map.* exclude (source)
from labels
join (select run_id, model, dataset_id, label_key from own) using (run_id)
join label_map on label_map.source = label_key and label_map.raw_label = labels.raw_label;
