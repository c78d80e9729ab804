-- One row per (dataset_id, gold_label, script), where script is the dataset's own column.
-- The samples are counted only for a record that is too old to say. lidwh's catalog has done that.
-- uses: stored_datasets, stored_texts
create or replace view stored_gold as
select dataset_id, unnest(gold_counts, recursive := true)
from stored_datasets
union all
select dataset_id, gold_label, script, count(*)
from stored_texts
semi join (select dataset_id from stored_datasets where gold_counts is null) using (dataset_id)
group by dataset_id, gold_label, script;
