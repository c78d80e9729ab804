-- One row per (dataset, sample_id), in the current version of each dataset.
-- The source's other columns follow, as text. They are null for datasets that lack them.
-- uses: stored_samples, datasets, gold_labels(), if_mapped()
create or replace view samples as
select
    datasets.dataset,
    stored.sample_id,
    stored.text,
    stored.gold_label,
    if_mapped(stored.gold_label, labels.gold_label, labels.gold) as gold,
    coalesce(stored.script, labels.script) as script,
    stored.n_chars,
    stored.* exclude (dataset_id, sample_id, text, gold_label, script, n_chars)
from stored_samples as stored
join datasets using (dataset_id)
left join gold_labels() as labels using (dataset_id, gold_label);
