-- One row per (run_id, sample_id), with both sides mapped to languages.
-- predicted is null for an abstention; gold and correct are null for an unlabelled row.
-- uses: stored_predictions, stored_texts, selected_runs(), gold_labels(), label_matches()
-- uses: if_mapped(), is_correct()
create or replace macro predictions(
    matching := 'aligned', only_runs := null, max_length := null
) as table
select
    run_id,
    runs.model,
    runs.dataset,
    sample_id,
    raw_label,
    stored.score,
    stored.top_k,
    if_mapped(stored.raw_label, matches.raw_label, matches.predicted) as predicted,
    matches.predicted_script,
    gold_label,
    if_mapped(samples.gold_label, labels.gold_label, labels.gold) as gold,
    is_correct(labels.gold, matches.predicted) as correct,
    samples.n_chars,
    samples.text,
    stored.answer,
    dataset_id
from stored_predictions as stored
join selected_runs(only_runs) as runs using (run_id)
join stored_texts as samples using (dataset_id, sample_id)
left join gold_labels(matching) as labels using (dataset_id, gold_label)
left join label_matches(matching) as matches using (dataset_id, label_source, raw_label)
where max_length is null or samples.n_chars <= max_length;

create or replace view predictions as
select * exclude (dataset_id) from predictions();
