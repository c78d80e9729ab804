-- Each run's scores in the gold languages.
-- uses: language_scores()
from language_scores(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
where is_gold and f1 is not null
order by language, model;
