-- The view samples for every version of a dataset. One row per (dataset_id, sample_id).
-- script is what the script column says, or else the label, or else the text's own letters.
-- uses: internal.stored_samples, internal.gold_labels, internal.sample_facts
create or replace view internal.every_sample as
select
    stored.dataset_id,
    stored.sample_id,
    stored.text,
    stored.gold_label,
    labels.gold,
    coalesce(stored.script, labels.script, facts.written_script) as script,
    stored.n_chars,
    len(regexp_extract_all(stored.text, '[^\s\p{Z}]+'))::integer as n_words,
    stored.* exclude (dataset_id, sample_id, text, gold_label, script, n_chars)
        rename (n_words as source_n_words) -- Only a dataset that 0.2.0 stored can have it.
from internal.stored_samples as stored
join internal.sample_facts as facts using (dataset_id, sample_id)
left join internal.gold_labels as labels using (dataset_id, gold_label);
