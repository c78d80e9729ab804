-- The gold labels, with sets taken apart.
-- One row per (dataset_id, gold_label, script_cell) and label in the set.
-- script is what the script column says, or else the label.
-- class_script is null for a language of which no row states a script. Otherwise every row has
-- one, so that beside sr-Latn a plain sr is Cyrillic, and eng and eng_Latn are one class.
-- uses: stored_gold, stored_datasets, label_map, label_key()
create or replace view gold_parts as
with parts as (
    select
        dataset_id,
        gold_label,
        gold.script as script_cell,
        gold.samples,
        labels.* exclude (source, raw_label, script),
        labels.script as label_script,
        coalesce(cells.script, labels.script) as script,
        coalesce(labels.language not in ('zxx', 'other'), false) as is_language
    from stored_gold as gold
    join stored_datasets using (dataset_id)
    join label_map as labels
        on labels.source = label_key(corrections, dataset_id, label_source)
        and labels.raw_label = gold_label
    left join label_map as cells on cells.source = 'script column' and cells.raw_label = gold.script
)

select
    *,
    case
        when is_language and count(script) over siblings > 0
            then coalesce(script, usual_script, min(script) over siblings)
    end as class_script
from parts
window siblings as (partition by dataset_id, language);
