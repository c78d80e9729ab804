-- The language, or set of languages, of each gold label. One row per (dataset_id, gold_label).
-- gold is null for a label that gives no language, such as und. script is the label's own.
-- uses: internal.stored_datasets, internal.label_map, as_set()
create or replace view internal.gold_labels as
select dataset_id, raw_label as gold_label, as_set(list(language)) as gold, min(script) as script
from internal.stored_datasets
join internal.label_map on source = gold_key
group by dataset_id, raw_label;
