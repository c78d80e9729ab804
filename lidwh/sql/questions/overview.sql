-- Each run's macro F1.
-- uses: averages(), internal.dataset_runs
select dataset, model, macro_f1, run_id
from averages(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
join internal.dataset_runs using (run_id)
order by dataset, macro_f1 desc, model;
