-- One row per (dataset_id, gold_label, script), where script is the dataset's own column.
-- The samples are counted only for a record that is too old to say. lidwh's catalog has done that.
-- uses: stored_datasets, stored_texts, label_key()
create or replace view stored_gold as
with records as materialized (
    select dataset_id, label_key(corrections, dataset_id, label_source) as label_key, gold_counts
    from stored_datasets
)

select dataset_id, label_key, unnest(gold_counts, recursive := true)
from records
union all
select dataset_id, label_key, gold_label, script, count(*)
from stored_texts
join (from records where gold_counts is null) using (dataset_id)
group by dataset_id, label_key, gold_label, script;
