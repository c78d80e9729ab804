-- One run's rows that bear on a selected language, in order. The texts are added afterwards.
-- uses: selected_predictions()
select * exclude (dataset_id, gold_selected, predicted_selected) replace (null::varchar as text)
from selected_predictions(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
where gold_selected or predicted_selected
order by sample_id;
