-- One run's score in each language, worst first.
-- uses: language_scores()
select * exclude (run_id, model, dataset), model, dataset, run_id
from language_scores(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
order by not is_gold, f1, support desc, predictions desc, language;
