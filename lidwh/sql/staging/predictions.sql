-- One row per (run_id, sample_id), with both sides mapped to classes.
-- predicted is null for an abstention; gold and correct are null for an unlabelled row.
-- uses: answers(), internal.stored_texts
create or replace macro predictions(
    matching := 'aligned', only_runs := null, max_length := null, classes := 'auto', sets := 'loose'
) as table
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
    correct,
    n_chars,
    text,
    answer,
    shares,
    dataset_id
from answers(only_runs, matching, max_length, classes, sets)
join (select dataset_id, sample_id, text from internal.stored_texts) using (dataset_id, sample_id);

create or replace view predictions as
select * exclude (dataset_id) from predictions();
