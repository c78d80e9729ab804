-- One run's rows that bear on a selected language, in order. The texts are added afterwards.
-- uses: selected_predictions()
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
    null::varchar as text,
    answer,
    shares
from selected_predictions($only_runs, $selection)
where gold_selected or predicted_selected
order by sample_id;
