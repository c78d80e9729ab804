-- One row per (run_id, sample_id), with both sides mapped to classes.
-- predicted is null for an abstention; gold and correct are null for an unlabelled row.
-- uses: stored_predictions, stored_texts, selected_runs(), classified(), is_correct()
create or replace macro predictions(
    matching := 'aligned', only_runs := null, max_length := null, classes := 'auto', sets := 'loose'
) as table
with raw_predictions as not materialized (
    select stored.*, runs.model, runs.dataset, runs.label_key, samples.* exclude (sample_id)
    from stored_predictions as stored
    join selected_runs(only_runs) as runs using (run_id)
    join (select *, left(text, 200) as beginning from stored_texts) as samples
        on samples.dataset_id = runs.dataset_id and samples.sample_id = stored.sample_id
    where max_length is null or samples.n_chars <= max_length
)

select
    run_id,
    model,
    dataset,
    sample_id,
    raw_label,
    score,
    top_k,
    predicted,
    predicted_script,
    gold_label,
    gold,
    is_correct(gold, predicted, sets) as correct,
    n_chars,
    text,
    answer,
    shares,
    dataset_id
from classified('raw_predictions', matching, classes);

create or replace view predictions as
select * exclude (dataset_id) from predictions();
